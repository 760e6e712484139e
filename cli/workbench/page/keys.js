// Turns keys into commands. A key that comes while a command is under way waits its turn, and
// then goes wherever the focus is: the letters typed straight after `e` are text, not commands.
import { enqueue, isBusy } from "./queue.js";

/**
 * @typedef {Object} Command
 * @property {string[]} keys As in "j", "Escape" or "Ctrl+Enter".
 * @property {string} label
 * @property {() => unknown} run
 * @property {boolean} [repeats] While its key is held.
 * @property {boolean} [inFields] It also works while a field has the focus.
 */

const isCharacter = (key) => [...key].length === 1;
const isField = (element) => element.matches("input, textarea, select");
const openDialog = () => document.querySelector("dialog[open]");
const insert = (text) => document.execCommand("insertText", false, text);

function nameOf(event) {
  // AltGr, which some layouts report as Ctrl and Alt, only picks a character.
  if (event.ctrlKey && event.altKey) return event.key;
  if (event.ctrlKey || event.metaKey) return `Ctrl+${event.key}`;
  if (event.altKey) return `Alt+${event.key}`;
  return event.key === " " && event.shiftKey ? "Shift+ " : event.key;
}

function belongsToFocus(key, focus) {
  if (key.startsWith("Arrow")) return focus !== document.body && focus.role !== "listbox";
  return key.endsWith(" ") && focus.matches("button, summary");
}

function find(commands, key) {
  const focus = document.activeElement;
  if (openDialog() || belongsToFocus(key, focus)) return undefined;
  return commands().find((each) => each.keys.includes(key) && (each.inFields || !isField(focus)));
}

function pressEnter(focus) {
  if (focus.matches("textarea")) insert("\n");
  else if (focus.matches("input")) focus.form?.requestSubmit();
  else focus.click();
}

// What the browser would have done, had the key not been held back.
const REPLAYS = {
  Enter: pressEnter,
  Escape: () => openDialog()?.close(),
  Backspace: (focus) => isField(focus) && document.execCommand("delete"),
  "Ctrl+a": (focus) => focus.select?.(),
  "Shift+ ": (focus) => isField(focus) && insert(" "),
};

function replay(commands, key) {
  const command = find(commands, key);
  if (command) return command.run();
  const focus = document.activeElement;
  if (isCharacter(key)) return isField(focus) && insert(key);
  return REPLAYS[key]?.(focus);
}

/** @type {(commands: () => Command[]) => void} `commands` gives those that apply just now. */
export function listenForKeys(commands) {
  document.addEventListener("keydown", (event) => {
    if (event.isComposing || !event.key) return;
    const key = nameOf(event);
    const command = find(commands, key);
    const canWait = isCharacter(key) || key in REPLAYS || key === "Ctrl+Enter";
    if (!command && !(isBusy() && canWait)) return;
    event.preventDefault();
    if (event.repeat && (isBusy() || !command.repeats)) return;
    enqueue(() => replay(commands, key));
  });
}
