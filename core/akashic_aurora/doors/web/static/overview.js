// What the lessons have done. Every claim about their effect is in the words of `aurora effect`.

import { bars, columns, interval } from "./charts.js";
import {
  badge,
  card,
  count,
  empty,
  h,
  link,
  number,
  percent,
  points,
  prose,
  sentence,
  table,
} from "./dom.js";

const VERDICTS = {
  helps: ["Helps", "good"],
  hurts: ["Hurts", "bad"],
  "no-effect": ["No effect", "plain"],
  "too-little-data": ["Too little data", "plain"],
};

const verdict = (name) => badge(...VERDICTS[name]);
const isBounded = ({ estimate, low, high }) => estimate !== null && (low > -1 || high < 1);
const bounds = ({ low, high }) => `${points(low)} to ${points(high)}`;

/** `panel(source, draw)` gives an element for the data of a source, now or when it arrives. */
export function overview(panel, openLesson) {
  return h(
    "div.grid",
    h("div.wide", panel("stats", tiles)),
    h(
      "div.stack",
      card("Shown against withheld", "Failures fixed, by the holdout", panel("effect", effect)),
      card("By lesson", "Strongest measured effects", panel("effect", byLesson(openLesson))),
    ),
    h(
      "div.stack",
      card("The funnel", "Credit is a correlation, not a cause", panel("stats", funnel)),
      card("Repeated failures", "Met before, in another session", panel("repeats", repeats)),
    ),
  );
}

function tiles(stats) {
  const tile = (label, value, about) =>
    h("div.card.tile", h("span.muted", label), h("b", number(value)), h("small", about));
  return h(
    "div.tiles",
    tile("Lessons", stats.lessons, `active, and ${count(stats.notes, "note")}`),
    tile("Failures ended", stats.episodes, `${number(stats.recovered)} of them fixed`),
    tile("Votes", stats.votes, `${number(stats.useful)} useful, ${number(stats.noise)} noise`),
    tile("Characters injected", stats.characters, "the cost in context"),
  );
}

function funnel(stats) {
  if (!stats.surfaced) {
    return empty(
      stats.lessons
        ? "No lesson has been shown yet. One will be, when an agent meets what it is about."
        : "There are no lessons yet. Run `aurora init`, or `aurora mine` for past sessions.",
    );
  }
  const most = Math.max(stats.surfaced, stats.followed, stats.helped);
  const row = (label, value, about, tone) => ({
    label,
    about,
    tone,
    share: value / most,
    figure: number(value),
  });
  return bars([
    row("Surfaced", stats.surfaced, "put before an agent", "info"),
    row("Followed", stats.followed, "it did as told", "info"),
    row("Helped", stats.helped, "its error went away", "good"),
  ]);
}

function effect(found) {
  const { recovery, prevention } = found;
  const arm = (label, rate, size, tone) => ({
    label,
    tone,
    about: count(size, "failure"),
    share: rate,
    figure: percent(rate),
  });
  const measured = [
    bars([
      arm("Shown", recovery.shown, found.shown, "info"),
      arm("Withheld", recovery.withheld, found.withheld, "plain"),
    ]),
    h("p", h("b", `${points(found.estimate)} points`), `, with a 95% interval of ${bounds(found)}`),
    interval(found, VERDICTS[found.verdict][1]),
  ];
  const sizes = `${number(found.shown)} with lessons shown, ${number(found.withheld)} withheld`;
  return [
    h("p.claim", verdict(found.verdict), " ", prose(sentence(found.summary))),
    isBounded(found) ? measured : empty(`Nothing to compare yet. Failures so far: ${sizes}.`),
    isBounded(prevention.failed) &&
      h(
        "p.muted",
        "Lessons that came ahead of any failure: ",
        verdict(prevention.verdict),
        ` ${percent(prevention.failed.shown)} of those actions failed, against`,
        ` ${percent(prevention.failed.withheld)} without (${bounds(prevention.failed)} points).`,
      ),
  ];
}

const byLesson =
  (openLesson) =>
  ({ lessons }) => {
    if (!lessons.length) return empty("No single lesson has enough sessions in both arms yet.");
    return table(
      ["Lesson", "Points", "Verdict"],
      lessons.map((each) => [
        link(each.id, () => openLesson(each.id), h("span.clamp", prose(each.trigger))),
        h("span.figure", h("b", points(each.estimate)), h("small", bounds(each))),
        verdict(each.verdict),
      ]),
    );
  };

function repeats({ days, periods }) {
  if (!periods.length) return empty("No failed command is on record yet.");
  const sum = (name) => periods.reduce((total, each) => total + each[name], 0);
  return [
    h(
      "p.legend",
      h("span.warn", count(sum("repeats"), "repeat")),
      h("span.plain", `${number(sum("failures") - sum("repeats"))} met for the first time`),
    ),
    columns(periods, days === 1 ? "day" : "week"),
    h("p.muted", "A trend also follows the work being done. Only the holdout shows cause."),
  ];
}
