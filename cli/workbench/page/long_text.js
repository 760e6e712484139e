// Text of any size, of which only as much is laid out as the person asks for.
import { h } from "./dom.js";
import { button } from "./widgets.js";
import { counted } from "./wording.js";

/** @typedef {import("./dom.js").Child} Child */

const BITE = 50_000;
const LINE = 60; // What a short line counts as, in characters.

/** @type {(text: string, at: number) => number} A place near `at` that splits no character. */
export function boundary(text, at) {
  const space = text.slice(at, at + 24).search(/\s/);
  return space >= 0 ? at + space : at + Number(/[\udc00-\udfff]/.test(text[at] ?? ""));
}

/** @type {(text: string) => HTMLElement} A button that turns into the text. */
export function folded(text) {
  const unfold = () => {
    const shown = h("span", { tabindex: -1 }, longText(text, BITE));
    const hadFocus = document.activeElement === more;
    more.replaceWith(shown);
    if (hadFocus) shown.focus({ preventScroll: true });
  };
  const more = button(`… ${counted(text.length, "more character")}`, unfold, { kind: "fold" });
  return more;
}

/** @type {(text: string, limit?: number) => Child} About `limit` characters, and a button. */
export function longText(text, limit = 20_000) {
  const lines = text.slice(0, limit).split("\n", Math.ceil(limit / LINE));
  const end = boundary(text, lines.join("\n").trimEnd().length);
  if (text.length <= Math.max(end * 1.3, end + LINE)) return text;
  return [text.slice(0, end), folded(text.slice(end))];
}
