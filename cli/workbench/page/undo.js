// Remembers this tab's changes, across reloads too, and takes them back.
import { api } from "./api.js";
import { ask } from "./dialog.js";
import { h } from "./dom.js";
import { toast } from "./notices.js";
import { list, load, reload, select } from "./selection.js";
import { refreshTallySoon } from "./tally.js";
import { leaveEditor } from "./unsaved.js";
import { button } from "./widgets.js";
import { counted } from "./wording.js";

/**
 * @typedef {Object} Change
 * @property {string} change The server's name for it.
 * @property {string} what As in "Approved".
 * @property {string} [id] The example to go back to.
 * @property {boolean} [isWide] It shows in other rows too.
 */

const MOST_KEPT = 500;

const read = () => JSON.parse(sessionStorage.getItem("changes") ?? "[]");
const write = (changes) => sessionStorage.setItem("changes", JSON.stringify(changes));
const forget = (change) => write(read().filter((each) => each.change !== change));

async function takeBack({ change, what, id, isWide }) {
  try {
    await api.undo(change);
  } catch (error) {
    if (error.status === 404 || error.status === 409) forget(change);
    throw new Error(`Not undone: ${error.message}`);
  }
  forget(change);
  refreshTallySoon();
  if (!id) await reload();
  else if (isWide || !list.ids.includes(id)) await load({ id });
  else await select(id);
  toast(h("span", `Undone: ${what}`));
}

/** @type {() => Promise<void> | void} */
export function undoLast() {
  const last = read().at(-1);
  return last ? takeBack(last) : toast(h("span", "This tab has nothing to undo."));
}

/** @type {(change: Change, remark?: string) => void} */
export function record(change, remark = "") {
  write([...read(), change].slice(-MOST_KEPT));
  refreshTallySoon();
  const undo = button("Undo", () => leaveEditor(undoLast), { key: "u" });
  toast([h("span", `${change.what}. ${remark}`.trim()), undo]);
}

/** @type {(entry: {change: string, total: number}, what: string, id?: string) => unknown} */
export function undoFromHistory({ change, total }, what, id) {
  const onYes = () => takeBack({ change, what, id, isWide: true });
  if (!(total > 1)) return onYes();
  const title = `Undo this for ${counted(total, "example")}?`;
  return ask({ title, body: h("p", "They were changed together."), yes: "Undo", onYes });
}
