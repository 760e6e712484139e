// A word-level diff in bounded time. Past its budget it is still right, but coarser.

/** @typedef {{same: string} | {removed: string, added: string}} Piece */

const BUDGET = 8_000_000; // Steps of comparison, some tens of milliseconds.
const STEPS_PER_CHARACTER = 10; // What splitting a text into words costs.
const MOST_EDITS = 2000;

// Scripts that put no space between words are compared a character at a time.
const UNSPACED = String.raw`[\p{sc=Hani}\p{sc=Hira}\p{sc=Kana}\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}]`;
const LETTER = String.raw`[[\p{L}\p{N}\p{M}_]--${UNSPACED}]`;
const PLACEHOLDER = String.raw`\[[A-Z_]{1,32}\d{1,9}\]`;
const CHARACTER = String.raw`.(?:[\p{M}\p{Emoji_Modifier}]|\u200d.){0,16}`;
const WORD = `${LETTER}{1,64}(?:[.@'’]${LETTER}{1,64}){0,8}`;
const TOKEN = new RegExp(`${PLACEHOLDER}|${WORD}|\\s{1,64}|${CHARACTER}`, "gsv");

const words = (text) => text.match(TOKEN) ?? [];
const lines = (text) => text.split(/(?<=\n)/);

const comesFromAbove = (row, edits, slot) =>
  slot === 0 || (slot !== edits && row[slot - 1] < row[slot]);

// Myers's algorithm. Row d holds how far each diagonal gets with d edits.
function explore(a, b, budget) {
  const rows = [];
  for (let edits = 0; edits <= MOST_EDITS && budget.left > 0; edits++) {
    const last = rows.at(-1) ?? [0];
    const row = new Int32Array(edits + 1);
    rows.push(row);
    for (let slot = 0; slot <= edits; slot++) {
      const diagonal = 2 * slot - edits;
      const start = comesFromAbove(last, edits, slot) ? last[slot] : last[slot - 1] + 1;
      let x = start;
      while (x < a.length && x - diagonal < b.length && a[x] === b[x - diagonal]) x++;
      row[slot] = x;
      budget.left -= x - start + 1;
      if (x >= a.length && x - diagonal >= b.length) return rows;
    }
  }
  return null;
}

function align(a, b, budget) {
  const rows = explore(a, b, budget);
  if (!rows) return null;
  const pieces = [];
  let x = a.length;
  let slot = (a.length - b.length + rows.length - 1) / 2;
  for (let edits = rows.length - 1; edits > 0; edits--) {
    const isAdded = comesFromAbove(rows[edits - 1], edits, slot);
    if (!isAdded) slot--;
    const from = rows[edits - 1][slot];
    pieces.push({ same: a.slice(isAdded ? from : from + 1, x).join("") });
    const y = from - (2 * slot - (edits - 1));
    pieces.push(isAdded ? { removed: "", added: b[y] } : { removed: a[from], added: "" });
    x = from;
  }
  pieces.push({ same: a.slice(0, x).join("") });
  return tidy(pieces.reverse());
}

// Joins neighbours of one kind, and changes that have only a space between them.
function tidy(pieces) {
  const joined = [];
  for (const piece of pieces.filter(({ same, removed, added }) => same || removed || added)) {
    const last = joined.at(-1);
    if (piece.same) {
      if (last?.same) last.same += piece.same;
      else joined.push({ ...piece });
      continue;
    }
    const gap = joined.length > 1 && last.same === " " ? joined.pop().same : "";
    const before = joined.length > 0 && !joined.at(-1).same ? joined.pop() : null;
    joined.push({
      removed: (before?.removed ?? "") + gap + piece.removed,
      added: (before?.added ?? "") + gap + piece.added,
    });
  }
  return joined;
}

// How many characters two texts share at one end, less the word in which they part.
function sharedEnd(a, b, isFront) {
  const at = (text, count) => text[isFront ? count : text.length - 1 - count];
  let count = 0;
  while (count < a.length && at(a, count) === at(b, count)) count++;
  const floor = Math.max(0, count - 256);
  while (count > floor && !/\s/.test(at(a, count - 1))) count--;
  const outer = isFront ? /[\ud800-\udbff]/ : /[\udc00-\udfff]/;
  return count > 0 && outer.test(at(a, count - 1)) ? count - 1 : count;
}

function alignWords({ removed, added }, budget) {
  const cost = (removed.length + added.length) * STEPS_PER_CHARACTER;
  if (!removed || !added || cost > budget.left) return null;
  budget.left -= cost;
  return align(words(removed), words(added), budget);
}

function alignLines(change, budget) {
  const pieces = align(lines(change.removed), lines(change.added), budget) ?? [change];
  return pieces.flatMap((piece) => (!piece.same && alignWords(piece, budget)) || piece);
}

// A space with which both sides of a change end is not part of it.
function withoutSharedSpace(piece) {
  if (!piece.removed?.endsWith(" ") || !piece.added.endsWith(" ")) return piece;
  return [{ removed: piece.removed.slice(0, -1), added: piece.added.slice(0, -1) }, { same: " " }];
}

/** @type {(before: string, after: string) => Piece[]} */
export function diff(before, after) {
  if (before === after) return tidy([{ same: before }]);
  const front = sharedEnd(before, after, true);
  const [a, b] = [before.slice(front), after.slice(front)];
  const back = sharedEnd(a, b, false);
  const change = { removed: a.slice(0, a.length - back), added: b.slice(0, b.length - back) };
  const middle = alignWords(change, { left: BUDGET }) ?? alignLines(change, { left: BUDGET });
  const pieces = middle.flatMap(withoutSharedSpace);
  return tidy([{ same: before.slice(0, front) }, ...pieces, { same: a.slice(a.length - back) }]);
}

/** @type {(pieces: Piece[]) => number} The share of the shorter text that the other has too. */
export function likeness(pieces) {
  const total = (kind) => pieces.reduce((sum, piece) => sum + (piece[kind]?.length ?? 0), 0);
  return total("same") / (total("same") + Math.min(total("removed"), total("added")) || 1);
}
