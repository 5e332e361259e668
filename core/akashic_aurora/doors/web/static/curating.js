// Sheets in which a lesson is read, edited, judged, retired or merged.

import { call } from "./api.js";
import { ago, empty, facts, h, link, prose, sentence, sheet } from "./dom.js";
import { entries } from "./feed.js";
import { lessonBody } from "./lesson.js";
import { field, form, verbPanel } from "./panels.js";
import { whyLink } from "./why.js";

const EDITABLE = [
  ["When", "trigger", 3],
  ["Fix", "fix", 5],
  ["Example command", "command", 2],
  ["Example error", "error", 2],
];
const LISTS = [
  ["Paths, one a line", "path", "paths"],
  ["Tags, one a line", "tag", "tags"],
];

export function openLesson(id) {
  const whole = (lesson) => [standing(lesson), lessonBody(lesson), choices(lesson)];
  sheet(
    "Lesson",
    verbPanel("recall", { full: id }, whole),
    h("h3", "Source episode"),
    verbPanel("episode", { id }, episode),
    h("p", whyLink(id, "Its latest events")),
  );
}

function episode({ seen, calls }) {
  if (!seen) return h("p.muted", "No failure was seen to teach it: it was written or imported.");
  const absent = " The calls were not recorded here: see the session under Source.";
  return [h("p.muted", "Last seen ", ago(seen), ".", !calls.length && absent), entries(calls)];
}

function standing({ active, merged_into: into }) {
  const successor = into && link(into, () => openLesson(into), into);
  return (
    !active && h("p.banner", into ? ["It was merged into ", successor, "."] : "It is retired.")
  );
}

function choices(lesson) {
  const { id } = lesson;
  const doing = (verb, given, said) => () => call(verb, given).then(() => said);
  if (lesson.merged_into) return null;
  if (!lesson.active) return form([], { "Bring back": doing("edit", { id }, `${id} is back.`) });
  const undo = doing("curate", { undo: id }, "The merge was undone.");
  if (lesson.held) {
    const accept = async () => {
      const { corrects } = await call("accept", { id });
      const also = corrects ? ", and hooks may correct commands by it" : "";
      return `Accepted. Agents will now get it${also}.`;
    };
    return form([], { Accept: accept, Edit: () => edit(lesson), Retire: () => retire(id) });
  }
  return form([], {
    Useful: doing("recall-feedback", { id, useful: true }, "Voted useful."),
    Noise: doing("recall-feedback", { id, noise: true }, "Voted noise."),
    Edit: () => edit(lesson),
    Retire: () => retire(id),
    ...(lesson.merges.length && { "Undo the merge": undo }),
  });
}

function edit(lesson) {
  const before = Object.fromEntries([
    ...EDITABLE.map(([, name]) => [name, lesson[name]]),
    ...LISTS.map(([, name, stored]) => [name, lesson[stored].join("\n")]),
  ]);
  const fields = [...EDITABLE, ...LISTS.map(([label, name]) => [label, name, 2])].map(
    ([label, name, rows]) => field(label, name, { value: before[name], rows }),
  );
  const dialog = sheet(
    "Edit the lesson",
    form(fields, {
      async Save(values) {
        // Only what was changed is sent, so that it undoes nobody else's edit of another field.
        const changes = Object.fromEntries(
          Object.entries(values).filter(([k, v]) => v !== before[k]),
        );
        for (const [, name] of LISTS.filter((each) => each[1] in changes)) {
          changes[name] = changes[name].split("\n").filter((line) => line.trim());
        }
        const isChanged = Object.keys(changes).length > 0;
        if (isChanged) await call("edit", { id: lesson.id, ...changes });
        dialog.close();
        return isChanged ? `Saved ${lesson.id}.` : "Nothing was changed.";
      },
    }),
  );
}

export function retire(id, reason = "") {
  const about = h(
    "p",
    `${id} will no longer be shown. It stays on record, and can be brought back.`,
  );
  const dialog = sheet(
    "Retire the lesson",
    about,
    form([field("Reason", "reason", { value: reason })], {
      async Retire(values) {
        await call("retire", { id, ...values });
        dialog.close();
        return `Retired ${id}.`;
      },
    }),
  );
}

/** Shows what `aurora curate` would make of these lessons, before anything changes. */
export function merge(ids, whenMerged = () => {}) {
  async function apply() {
    const { before, after } = await call("curate", { ids, apply: true });
    dialog.close();
    if (after === before) return "Nothing was merged.";
    whenMerged();
    return "Merged. The new lesson's sheet can undo it.";
  }
  const dialog = sheet(
    "Merge lessons",
    verbPanel("curate", { ids }, ({ merges, refused }) => [
      merges.map((each) =>
        facts({
          Replaces: each.merges.join(", "),
          When: prose(each.trigger),
          Fix: prose(each.fix),
        }),
      ),
      Object.entries(refused).map(([id, why]) =>
        h("p.muted", `${id} is kept. `, prose(sentence(why))),
      ),
      merges.length
        ? form([], { Merge: apply })
        : empty("Only lessons that say the same can be merged. Edit one, and retire the others."),
    ]),
  );
}
