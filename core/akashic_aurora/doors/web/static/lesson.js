// A lesson as it is read, on the page and in a report. In a report, empty fields are missing.

import {
  ago,
  badge,
  count,
  empty,
  facts,
  h,
  link,
  number,
  points,
  prose,
  sentence,
} from "./dom.js";

const PROBLEMS = { held: "bad", harmful: "bad", contradictory: "warn", stale: "warn" };

function marks(lesson) {
  return [
    lesson.kind !== "worked" && badge(lesson.kind),
    lesson.guard && badge("guard", "info"),
    lesson.origin && badge(`from ${lesson.origin}`, "warn"),
    lesson.held && badge("held", "bad"),
    lesson.stale && badge("stale", "warn"),
    lesson.tags?.map((tag) => badge(`#${tag}`)),
  ];
}

export function lessonRow(lesson, open, choice) {
  const record = lesson.surfaced
    ? `shown ${count(lesson.surfaced, "time")}, helped ${number(lesson.helped)}`
    : "not shown yet";
  return h(
    "li",
    choice,
    h(
      "div",
      link(lesson.id, () => open(lesson.id), h("span.clamp.strong", prose(lesson.trigger))),
      h("p.clamp", prose(lesson.fix || lesson.result)),
      h("p.meta", h("span.mono", lesson.id), h("span", record), ago(lesson.learned), marks(lesson)),
    ),
  );
}

export function lessonBody(lesson) {
  const verbatim = (text) => text && h("pre", text);
  const tally = (label, value) => h("div", h("b", number(value)), h("small", label));
  return [
    h("p.meta", h("span.mono", lesson.id), marks(lesson)),
    facts({
      When: prose(lesson.trigger),
      Fix: lesson.fix && prose(lesson.fix),
      Tried: verbatim(lesson.tried),
      Result: verbatim(lesson.result),
      Command: verbatim(lesson.command),
      Error: verbatim(lesson.error),
      Paths: lesson.paths?.join(", "),
      Held: lesson.held && `No agent gets it until you accept it, as ${lesson.held}.`,
      Stale: lesson.stale,
      Learnt: [ago(lesson.learned), lesson.author && ` by ${lesson.author}`],
      Source: lesson.source,
      Merges: lesson.merges?.join(", "),
    }),
    h("h3", "Evidence"),
    h(
      "div.tallies",
      ["sightings", "surfaced", "followed", "helped", "missed", "useful", "noise"].map((name) =>
        tally(name, lesson[name]),
      ),
    ),
    h(
      "p.muted",
      "These counts are correlations. ",
      typeof lesson.effect === "number"
        ? `The holdout's estimate is ${points(lesson.effect)} points, shrunk toward all lessons.`
        : "The holdout has no estimate for this lesson.",
    ),
  ];
}

export function triageList({ items, counts, examined, lessons }, open, remedy) {
  const rest = Object.values(counts).reduce((total, each) => total + each, -items.length);
  const row = (item) =>
    h(
      "li",
      h(
        "div",
        link(
          `${item.problem} ${item.id}`,
          () => open(item.id),
          h("span.clamp", prose(item.trigger)),
        ),
        h("p.muted", badge(item.problem, PROBLEMS[item.problem]), " ", sentence(item.reason), "."),
        remedy(item),
      ),
    );
  return [
    items.length ? h("ul.rows", items.map(row)) : empty("No lesson needs attention."),
    rest > 0 &&
      h("p.muted", prose(`${number(rest)} more are listed by \`aurora triage --limit\`.`)),
    examined < lessons && h("p.muted", `The ${number(examined)} most shown were compared.`),
  ];
}

export function pager(page, more, turn) {
  const step = (label, to, possible) =>
    h(
      "button",
      { type: "button", "data-key": label, disabled: !possible, onclick: () => turn(to) },
      label,
    );
  return (
    (page > 0 || more) &&
    h(
      "p.actions",
      step("Previous", page - 1, page > 0),
      `Page ${page + 1}`,
      step("Next", page + 1, more),
    )
  );
}
