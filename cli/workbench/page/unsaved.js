// Stands between an open editor and whatever would replace it.
import { ask } from "./dialog.js";
import { h } from "./dom.js";

/** @typedef {{isDirty: () => boolean, close: () => void, save: () => Promise<void>}} Editor */

let editor = null;

addEventListener("beforeunload", (event) => editor?.isDirty() && event.preventDefault());

/** @type {(open: Editor | null) => void} */
export function guard(open) {
  editor = open;
}

/** @type {() => Editor | null} */
export const openEditor = () => editor;

/** @type {(proceed?: () => unknown) => unknown} Closes the editor first, asking if need be. */
export function leaveEditor(proceed) {
  const leave = () => {
    editor?.close();
    return proceed?.();
  };
  if (!editor?.isDirty()) return leave();
  if (document.querySelector("dialog[open]")) return;
  ask({
    title: "Discard your edit?",
    body: h("p", "It has not been saved."),
    yes: "Discard",
    no: "Keep editing",
    isDestructive: true,
    onYes: leave,
  });
}
