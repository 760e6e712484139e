// Opens a draft in place of the example, and saves it. A failed save keeps the draft.
import { api } from "./api.js";
import { differences, drawDifferences } from "./diff_view.js";
import { fill, h } from "./dom.js";
import { Draft } from "./draft.js";
import { filterBar } from "./filters.js";
import { toast } from "./notices.js";
import { Halt } from "./queue.js";
import { accept, current, focusList, load, pane, redraw } from "./selection.js";
import { MEMBERS } from "./texts.js";
import { record } from "./undo.js";
import { guard, leaveEditor, openEditor } from "./unsaved.js";
import { button } from "./widgets.js";

/** @type {import("./keys.js").Command[]} */
export const editorKeys = [
  { keys: ["Ctrl+Enter"], label: "Save", run: () => openEditor().save(), inFields: true },
  { keys: ["Escape"], label: "Cancel", run: () => leaveEditor(), inFields: true },
];

class Conflict extends Error {
  constructor(content) {
    super("Not saved: this example has changed elsewhere.");
    this.content = content;
  }
}

function close() {
  guard(null);
  filterBar.inert = false;
  redraw();
  focusList();
}

// `store` sends the draft, and gives back what to do once the editor has closed.
function open(title, draft, member, store) {
  const problem = h("div", { role: "alert" });
  const save = async () => {
    if (!form.reportValidity()) throw new Halt();
    let finish;
    try {
      finish = await store(draft);
    } catch (error) {
      const message = error.content ? error.message : `Not saved: ${error.message}`;
      fill(problem, h("section.callout", h("strong", message), error.content));
      problem.scrollIntoView({ block: "nearest" });
      throw new Halt();
    }
    close();
    await finish();
  };
  const form = h("form.reading", { onsubmit: (event) => event.preventDefault() }, [
    draft.element,
    problem,
  ]);
  const actions = h("div.actions", [
    button("Save", save, { key: "Ctrl+Enter", kind: "primary" }),
    button("Cancel", () => leaveEditor(), { key: "Esc" }),
  ]);
  guard({ isDirty: () => draft.isDirty, close, save });
  filterBar.inert = true;
  fill(pane, h("header.bar", h("h2.id", title), actions), form);
  draft.focus(member);
}

function drawConflict(before, theirs, mine) {
  const elsewhere = differences(before, theirs, MEMBERS);
  const replaced = differences(theirs, mine, Object.keys(mine));
  return [
    h("p", "Your text is still above. Save again to put it in place, or cancel to keep theirs."),
    elsewhere.length > 0 && [h("h3", "What was changed elsewhere"), drawDifferences(elsewhere)],
    replaced.length > 0 && [h("h3", "What saving yours would change"), drawDifferences(replaced)],
  ];
}

function openNew(title, start, member) {
  const store = async ({ members, changes }) => {
    if (Object.keys(changes).length === 0) throw new Error("nothing has been written yet.");
    const added = await api.add({ ...start, ...members });
    return async () => {
      record({ change: added.change, what: "Added the example" });
      await load({ id: added.id });
    };
  };
  open(title, new Draft(start, ["expectedOutput"]), member, store);
}

// A turn that was not completed takes no fix. Its copy keeps the session and the user, which the
// split and `emend forget` go by.
function openCopy({ id, input, source, metadata }) {
  const start = { input, source, metadata: { user: metadata?.user } };
  openNew(`New example from ${id}, which was not completed`, start, "expectedOutput");
}

/** @type {(member: string) => Promise<void>} `member` gets the focus. */
export async function edit(member) {
  let example = await current();
  if (example.leftOut === "not_completed") return openCopy(example);
  const store = async ({ changes }) => {
    if (Object.keys(changes).length === 0) return () => toast(h("span", "Nothing was changed."));
    try {
      const fixed = await api.fix(example, changes);
      accept(fixed);
      return () => record({ change: fixed.change, what: "Saved the edit", id: fixed.id });
    } catch (error) {
      if (error.status !== 409) throw error;
      const before = example;
      example = await api.example(example.id);
      accept(example);
      throw new Conflict(drawConflict(before, example, changes));
    }
  };
  open(`Editing ${example.id}`, new Draft(example, [member]), member, store);
}

/** @type {() => void} */
export function addExample() {
  const input = { type: "chat", messages: [{ role: "user", content: "" }] };
  openNew("New example", { input }, "input");
}
