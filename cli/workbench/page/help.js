import { ask } from "./dialog.js";
import { h } from "./dom.js";

const SIGNS = { ArrowDown: "↓", ArrowUp: "↑", Escape: "Esc", " ": "Space" };

const keyCap = (key) =>
  h("kbd", key.replace(/^[A-Z]$/, "Shift+$&").replace(/[^+]+$/, (name) => SIGNS[name] ?? name));

/** @type {(groups: Record<string, import("./keys.js").Command[]>) => void} */
export function showHelp(groups) {
  const entry = ({ keys, label }) => [h("dt", keys.map(keyCap)), h("dd", label)];
  const group = ([title, commands]) => h("section", h("h3", title), h("dl", commands.map(entry)));
  ask({ title: "Keys", body: h("div.help", Object.entries(groups).map(group)), no: "Close" });
}
