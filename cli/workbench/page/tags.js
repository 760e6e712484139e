// A field for a list of tags.
import { h } from "./dom.js";
import { knownTags } from "./filters.js";

const SUGGESTED = 12;
const TAG = /\s*("(?:[^"\\]|\\.)*"(?=\s*(?:,|$))|[^,]+)/g;

// A tag that would not survive being split at commas is written as a JSON string.
const spell = (tag) => (/[,"\n\r]|^\s|\s$|^$/.test(tag) ? JSON.stringify(tag) : tag);

function unquote(text) {
  try {
    return text.startsWith('"') ? JSON.parse(text) : text;
  } catch {
    return text;
  }
}

/**
 * @param {string[]} tags
 * @returns {{element: HTMLElement, input: HTMLInputElement, read: () => string[]}}
 */
export function tagField(tags) {
  const input = h("input", { type: "text", autocomplete: "off", spellcheck: "false" });
  const write = (all) => (input.value = all.map((tag) => `${spell(tag)}, `).join(""));
  const read = () => {
    const typed = [...input.value.matchAll(TAG)].map((match) => match[1].trim());
    return [...new Set(typed.filter(Boolean).map(unquote))];
  };
  const suggest = (tag) => {
    const onclick = () => (write([...new Set([...read(), tag])]), input.focus());
    return h("button.badge", { type: "button", onclick, tabindex: -1 }, tag);
  };
  write(tags);
  const others = knownTags().filter((tag) => !tags.includes(tag));
  const element = h("div.stack", [
    h("label.field", "Tags, with commas between them", input),
    others.length > 0 && h("div.chips", others.slice(0, SUGGESTED).map(suggest)),
  ]);
  return { element, input, read };
}
