// The facts beside an example: where it goes, what people said of it, and where it came from.
import { h } from "./dom.js";
import { plain } from "./exact_json.js";
import { activeFilters } from "./filters.js";
import { longText } from "./long_text.js";
import { address } from "./route.js";
import { distinct } from "./row.js";
import { MEMBERS } from "./texts.js";
import { undoFromHistory } from "./undo.js";
import { badge, button, facts, inBatches } from "./widgets.js";
import { capitalized, grouped, moment, spelled } from "./wording.js";

/** @typedef {import("./api.js").Example} Example */

const SHOWN = 8;
const SIGNS = { yes: "✓", no: "–", refused: "✕" };
const RATINGS = { positive: "good", negative: "bad" };
const EXCLUSIONS = { true: "excluded", false: "restored", session: "excluded the session" };

const section = (title, content) => content && h("section", h("h3", title), content);
const items = (all, draw) => all?.length > 0 && h("ul", inBatches(all, SHOWN, draw));

function verdict(state, name, why) {
  const mark = h("span.mark", { role: "img", "aria-label": state }, SIGNS[state]);
  return h("li.verdict", { class: state }, mark, h("div", name, why && h("p", why)));
}

function drawRulings(rulings) {
  const whyNot = ({ included, policy, description, reason }) =>
    included ? "" : `${policy === "feedback" ? "" : `${policy}: `}${description || reason}`;
  const byReason = Map.groupBy(rulings.toSorted((a, b) => b.included - a.included), whyNot);
  const draw = ([why, group]) =>
    verdict(why ? "no" : "yes", group.map(({ set }) => spelled(set)).join(", "), why);
  return items([...byReason], draw);
}

function drawFormats(formats, showRow) {
  const draw = ({ name, offered, refusal }) => {
    const link = button(name, () => showRow(name), { kind: "link" });
    if (!offered) return verdict("no", link);
    return verdict(refusal ? "refused" : "yes", link, refusal);
  };
  return h("ul", distinct(formats).map(draw));
}

function drawFeedback({ at, rating, edited, lostTo, tags, comment }, { id }) {
  const turn = lostTo?.replaceAll("%", "%25").replaceAll(":", "%3A");
  const winner = `${id.slice(0, id.lastIndexOf(":"))}:${turn}`;
  const href = address("examples", { ...activeFilters(), id: winner });
  return h("li.event", [
    h("div.chips", [
      rating != null && badge(RATINGS[rating] ? rating : `rated ${plain(rating)}`, RATINGS[rating]),
      edited && badge("edited", "accent"),
      lostTo && h("a", { href }, "lost to another reply"),
      tags?.map((tag) => h("span.faint", `#${tag}`)),
    ]),
    comment && h("p.text", longText(comment, 300)),
    at && h("time", { datetime: at }, moment(at)),
  ]);
}

function describeChange(fields, isCreation) {
  const edited = MEMBERS.filter((member) => member in fields).map(spelled);
  const parts = [
    isCreation ? "added" : edited.length > 0 && `changed the ${edited.join(", ")}`,
    "excluded" in fields && EXCLUSIONS[fields.excluded],
    "approved" in fields && (fields.approved ? "approved" : "withdrew the approval"),
    (fields.addTags || fields.removeTags) && "changed the tags",
  ];
  return capitalized(parts.filter(Boolean).join("; ") || "changed");
}

function drawHistory({ id, kind, history = [] }) {
  const latest = history.findLast(({ undone }) => !undone);
  const draw = (entry) => {
    const isCreation = kind === "added" && entry === history[0];
    const what = describeChange(entry.fields, isCreation);
    const undo = () => undoFromHistory(entry, what, isCreation ? undefined : id);
    return h("li.event", [
      h("div", entry.undone ? [h("s", what), " (undone)"] : what),
      h("time", { datetime: entry.at }, moment(entry.at)),
      entry.total > 1 && h("span.faint", ` · with ${grouped(entry.total - 1)} more`),
      entry === latest && [" · ", button("Undo", undo, { kind: "link", name: `Undo: ${what}` })],
    ]);
  };
  return items(history.toReversed(), draw);
}

function drawProvenance({ kind, place, source, metadata, split, model, length }) {
  const session = plain(metadata?.sessionId ?? source?.conversationId);
  const turns = address("examples", { leftOut: "all", q: `chat:${session}:` });
  return facts([
    ["From", kind === "added" ? "added here" : place],
    ["Session", session && kind === "turn" ? h("a", { href: turns }, session) : session],
    ["User", plain(metadata?.user)],
    ["Split", split !== "all" && spelled(split)],
    ["Model", model],
    ["Time", moment(metadata?.at)],
    ["Length", `${grouped(length)} characters`],
    ["Traces", Array.isArray(source?.traceIds) && source.traceIds.map(plain).join(", ")],
  ]);
}

/** @type {(example: Example, showRow: (format: string) => void) => HTMLElement} */
export function drawRail(example, showRow) {
  const tagLink = (tag) => h("a.badge", { href: address("examples", { tag }) }, tag);
  return h("aside.rail", { "aria-label": "About this example", tabindex: 0 }, [
    section("Sets", drawRulings(example.rulings)),
    section("Tags", example.tags?.length > 0 && h("div.chips", example.tags.map(tagLink))),
    section("Feedback", items(example.feedback, (entry) => drawFeedback(entry, example))),
    section("History", drawHistory(example)),
    section("Provenance", drawProvenance(example)),
    section("Formats", drawFormats(example.formats, showRow)),
  ]);
}
