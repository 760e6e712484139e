// The small parts that several views use.
import { h } from "./dom.js";
import { enqueue } from "./queue.js";
import { grouped } from "./wording.js";

/** @typedef {import("./dom.js").Child} Child */

/**
 * A button whose action takes its turn among the keys.
 * @param {Child} label
 * @param {() => unknown} action
 * @param {{key?: string, kind?: string, name?: string}} [options] `name` is for screen readers.
 * @returns {HTMLElement}
 */
export function button(label, action, { key, kind, name } = {}) {
  // The second half of a double click would land on the next example.
  const onclick = (event) => event.detail > 1 || enqueue(action);
  const attributes = { type: "button", class: kind, onclick, "aria-label": name };
  return h("button", attributes, label, key && h("kbd", { "aria-hidden": true }, key));
}

/** @type {(text: string, tone?: string) => HTMLElement} */
export function badge(text, tone) {
  return h("span.badge", { class: tone }, text);
}

/** @type {(title: string, ...children: Child[]) => HTMLElement} */
export function empty(title, ...children) {
  return h("div.empty", h("strong", title), children);
}

/** @type {(error: Error, retry: () => unknown) => HTMLElement} */
export function failure(error, retry) {
  return empty("This could not be loaded", h("p", error.message), button("Try again", retry));
}

/** @type {(pairs: [string, Child][]) => HTMLElement} Leaves out what has no value. */
export function facts(pairs) {
  const known = pairs.filter(([, value]) => value || value === 0);
  return h("dl.facts", known.map(([name, value]) => [h("dt", name), h("dd", value)]));
}

/** @type {(headings: string[], rows: Child[][]) => HTMLElement} */
export function table(headings, rows) {
  const head = h("tr", headings.map((text) => h("th", { scope: "col" }, text)));
  const body = rows.map((cells) => h("tr", cells.map((cell) => h("td", cell))));
  return h("div.table", h("table", h("thead", head), h("tbody", body)));
}

/**
 * Draws the first `size` items, and a button for the next.
 * @type {<T>(items: T[], size: number, draw: (item: T) => Child) => Child}
 */
export function inBatches(items, size, draw) {
  const rest = items.slice(size);
  const showNext = () => {
    const next = h("div.contents", inBatches(rest, size * 2, draw));
    more.replaceWith(next);
    next.querySelector("a, button")?.focus({ preventScroll: true });
  };
  const more = button(`Show more (${grouped(rest.length)} left)`, showNext, { kind: "more" });
  return [items.slice(0, size).map(draw), rest.length > 0 && more];
}

/**
 * Draws the last `size` items, after a button for earlier ones.
 * @type {<T>(items: T[], size: number, draw: (item: T, index: number) => Child) => Child}
 */
export function latestMessages(items, size, draw) {
  const hidden = items.length > size + 1 ? items.length - size : 0;
  const showEarlier = () => {
    const earlier = h("div.contents", latestMessages(items.slice(0, hidden), 100, draw));
    const hadFocus = document.activeElement === more;
    more.replaceWith(earlier);
    if (hadFocus) earlier.querySelector("button")?.focus();
  };
  const more = button(`${grouped(hidden)} earlier messages`, showEarlier, { kind: "more earlier" });
  return [hidden > 0 && more, items.slice(hidden).map((item, at) => draw(item, hidden + at))];
}
