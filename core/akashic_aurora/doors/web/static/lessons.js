// The Lessons page: search, and the triage queue.

import { call } from "./api.js";
import { merge, openLesson, retire } from "./curating.js";
import { card, empty, h } from "./dom.js";
import { lessonRow, pager, triageList } from "./lesson.js";
import { panel, verbPanel } from "./panels.js";

const ORDERS = {
  newest: ["Newest", "There are no lessons yet. They come as agents fix failures."],
  helped: ["Most credited", "No lesson has been credited yet."],
  surfaced: ["Most shown", "No lesson has been shown yet."],
  retired: ["Retired or merged", "No lesson has been retired or merged."],
};
const asked = { query: "", order: "newest", page: 0 };

export function lessons() {
  const triage = verbPanel("triage", {}, (found) => triageList(found, openLesson, remedy));
  return h("div.grid.uneven", shelf(), card("Triage", "The gravest first", triage));
}

function remedy({ problem, id, others }) {
  const [label, onclick] = {
    duplicate: ["Merge…", () => merge([id, ...others])],
    held: ["Review…", () => openLesson(id)],
  }[problem] ?? ["Retire…", () => retire(id, problem)];
  return h("button.small", { type: "button", "data-key": `${label} ${id}`, onclick }, label);
}

function shelf() {
  const chosen = new Set();
  const merging = h("button", { type: "button", disabled: true }, "Merge chosen…");
  merging.onclick = () => merge([...chosen], () => [...chosen].forEach((id) => choose(id, false)));

  function choose(id, isChosen) {
    chosen[isChosen ? "add" : "delete"](id);
    merging.disabled = chosen.size < 2;
  }

  const box = ({ id }) =>
    h("input", {
      type: "checkbox",
      "aria-label": `Choose ${id}`,
      "data-key": `choose ${id}`,
      checked: chosen.has(id),
      onchange: (event) => choose(id, event.target.checked),
    });
  const listing = panel(
    () => call("shelf", asked),
    (found) => [
      found.lessons.length
        ? h(
            "ul.rows",
            found.lessons.map((each) => lessonRow(each, openLesson, box(each))),
          )
        : empty(asked.query ? "No lesson matches." : ORDERS[asked.order][1]),
      pager(asked.page, found.more, (page) => ask({ page }).then(() => scrollTo(0, 0))),
    ],
  );

  function ask(changes) {
    Object.assign(asked, { page: 0 }, changes);
    search.value = asked.query;
    return listing.reload();
  }

  const search = h("input", {
    id: "search",
    type: "search",
    value: asked.query,
    "aria-label": "Search lessons",
    placeholder: "Words, a command or an error, then Enter",
    oninput: () => search.value || ask({ query: "" }),
  });
  const order = h(
    "select",
    { "aria-label": "Order", onchange: () => ask({ order: order.value, query: "" }) },
    Object.entries(ORDERS).map(([value, [label]]) =>
      h("option", { value, selected: value === asked.order }, label),
    ),
  );
  const onsubmit = (event) => {
    event.preventDefault();
    ask({ query: search.value });
  };
  const tools = h("form.tools", { role: "search", onsubmit }, search, order, merging);
  return card("Lessons and notes", "", tools, listing);
}
