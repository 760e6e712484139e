// What one key does to the open example.
import { api } from "./api.js";
import { ask } from "./dialog.js";
import { same } from "./exact_json.js";
import { accept, current, move, reload, selectedId } from "./selection.js";
import { tagField } from "./tags.js";
import { record } from "./undo.js";

/** @typedef {import("./api.js").Example} Example */

const CHANGED = "Nothing was saved: this example has changed elsewhere.";
const STAYS_OUT = "It stays left out. To make its reply a target, edit it and save.";

async function fix(example, fields, what, { remark, isWide } = {}) {
  try {
    const fixed = await api.fix(example, fields);
    accept(fixed);
    record({ change: fixed.change, what, id: example.id, isWide }, remark);
  } catch (error) {
    if (error.status !== 409) throw error;
    const latest = await api.example(example.id);
    accept(latest);
    throw Object.assign(new Error(`${CHANGED} It is now shown as it is.`), { latest });
  }
}

const goOnFrom = (example) => selectedId() === example.id && move(1);

/** @type {() => Promise<unknown>} */
export async function approve() {
  const example = await current();
  const remark = example.leftOut ? STAYS_OUT : "";
  if (!example.approved) await fix(example, { approved: true }, "Approved", { remark });
  return goOnFrom(example);
}

/** @type {() => Promise<unknown>} Restores one that is excluded. */
export async function exclude() {
  const example = await current();
  if (example.excluded === "session") return excludeSession();
  if (example.excluded) return fix(example, { excluded: false }, "Restored");
  await fix(example, { excluded: true }, "Excluded");
  return goOnFrom(example);
}

/** @type {() => Promise<void>} Restores one that is excluded. */
export async function excludeSession() {
  const example = await current();
  const excluded = example.excluded === "session" ? false : "session";
  const what = `${excluded ? "Excluded" : "Restored"} the whole session`;
  await fix(example, { excluded }, what, { isWide: true });
  await reload();
}

/** @type {() => Promise<void>} */
export async function tag() {
  let example = await current();
  const field = tagField(example.tags ?? []);
  const onYes = async () => {
    const tags = field.read();
    try {
      if (!same(tags, example.tags ?? [])) await fix(example, { tags }, "Saved the tags");
    } catch (error) {
      if (!error.latest) throw error;
      example = error.latest;
      throw new Error(`${CHANGED} Its tags are now: ${example.tags?.join(", ") || "none"}.`);
    }
  };
  ask({ title: "Tag this example", body: field.element, yes: "Save", onYes });
}

/** @type {(example: Example) => Record<string, unknown>} The fixes that are held back. */
export function staleFields({ stale, history, tags }) {
  const wanted = { tags };
  for (const { fields } of history.filter(({ undone }) => !undone)) {
    const { addTags = [], removeTags = [], ...members } = fields;
    Object.assign(wanted, members);
    const all = new Set([...(wanted.tags ?? []), ...addTags]);
    wanted.tags = [...all].filter((each) => !removeTags.includes(each));
  }
  return Object.fromEntries(stale.map((member) => [member, wanted[member]]));
}

/** @type {() => Promise<void>} */
export async function applyStaleFix() {
  const example = await current();
  if (example.stale?.length > 0) await fix(example, staleFields(example), "Applied the fix again");
}
