// Fields for text and JSON of any size.
import { h } from "./dom.js";
import { parse, pretty } from "./exact_json.js";
import { boundary } from "./long_text.js";
import { button } from "./widgets.js";
import { grouped } from "./wording.js";

// A browser takes many seconds to lay out a field of some megabytes.
const PART = 40_000;

function inParts(text) {
  const parts = [];
  for (let from = 0; from < text.length || parts.length === 0; ) {
    const to = boundary(text, from + PART);
    parts.push(text.slice(from, to));
    from = to;
  }
  return parts;
}

/**
 * A very long text is edited a part at a time.
 * @param {string} label
 * @param {string} text
 * @param {(text: string) => void} store If it throws, the field is invalid until it does not.
 * @param {string} [tag]
 * @returns {HTMLElement}
 */
export function textField(label, text, store, tag = "textarea") {
  const parts = inParts(text);
  let shown = 0;
  const oninput = () => {
    parts[shown] = field.value;
    try {
      store(parts.join(""));
      field.setCustomValidity("");
    } catch (error) {
      field.setCustomValidity(error.message);
    }
  };
  const isCode = tag.endsWith(".code");
  const field = h(tag, { "aria-label": label, dir: "auto", spellcheck: `${!isCode}`, oninput });
  field.value = parts[0];
  if (parts.length === 1) return field;

  const place = h("span.faint", { "aria-live": "polite" });
  const turn = (step) => {
    shown = (shown + step + parts.length) % parts.length;
    field.value = parts[shown];
    place.textContent = `Part ${grouped(shown + 1)} of ${grouped(parts.length)}`;
  };
  const turner = (name, step) => button(name, () => turn(step), { kind: "quiet small" });
  turn(0);
  return h("div", field, h("div.chips", place, turner("Previous", -1), turner("Next", 1)));
}

/** @type {(label: string, value: unknown, store: (value: any) => void) => HTMLElement} */
export function jsonField(label, value, store) {
  const read = (text) => store(text.trim() ? parse(text) : null);
  return textField(label, pretty(value ?? undefined), read, "textarea.code");
}
