// Draws diffs: of two texts, and of two states of an example.
import { diff } from "./diff.js";
import { h } from "./dom.js";
import { pretty, same } from "./exact_json.js";
import { boundary, folded, longText } from "./long_text.js";
import { passagesOf } from "./texts.js";
import { inBatches } from "./widgets.js";
import { capitalized, spelled } from "./wording.js";

/**
 * @typedef {import("./diff.js").Piece} Piece
 * @typedef {import("./api.js").Example} Example
 * @typedef {{label: string, before: string, after: string}} Difference
 */

function withMiddleFolded(text, context) {
  if (text.length < context * 3) return text;
  const [from, to] = [boundary(text, context), boundary(text, text.length - context)];
  return [text.slice(0, from), folded(text.slice(from, to)), text.slice(to)];
}

/**
 * @param {Piece[]} pieces
 * @param {{side?: "removed" | "added", context?: number}} [options] `side` shows one text alone;
 *   `context` is how many unchanged characters stay beside a change.
 * @returns {HTMLElement}
 */
export function drawDiff(pieces, { side, context = 2000 } = {}) {
  const draw = ({ same: kept, removed, added }) => [
    kept && withMiddleFolded(kept, context),
    removed && side !== "added" && h("del", longText(removed)),
    added && side !== "removed" && h("ins", longText(added)),
  ];
  return h("div.text", inBatches(pieces, 500, draw));
}

function differencesIn(member, before, after) {
  if (same(before, after)) return [];
  const label = spelled(member);
  const [old, now] = [before, after].map((value) => passagesOf(member, value, label));
  const whole = (passages) => passages.map(({ text }) => text).join("\n\n");
  const pairs =
    old.length === now.length
      ? now.map((each, at) => ({ label: each.label, before: old[at].text, after: each.text }))
      : [{ label, before: whole(old), after: whole(now) }];
  const changed = pairs.filter((pair) => pair.before !== pair.after);
  return changed.length > 0 ? changed : [{ label, before: pretty(before), after: pretty(after) }];
}

/** @type {(before: Example, after: Example, members: string[]) => Difference[]} */
export function differences(before, after, members) {
  return members.flatMap((member) => differencesIn(member, before[member], after[member]));
}

/** @type {(list: Difference[]) => HTMLElement} */
export function drawDifferences(list) {
  const draw = ({ label, before, after }) =>
    h("section.card", h("h3", capitalized(label)), drawDiff(diff(before, after), { context: 160 }));
  return h("div.stack", inBatches(list, 10, draw));
}
