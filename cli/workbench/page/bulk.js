// One change to all that match, after a question that gives their number.
import { api } from "./api.js";
import { ask } from "./dialog.js";
import { h } from "./dom.js";
import { activeFilters, describeFilters } from "./filters.js";
import { reload } from "./selection.js";
import { tagField } from "./tags.js";
import { record } from "./undo.js";
import { counted } from "./wording.js";

const CHOICES = {
  approve: { label: "Approve", done: "Approved", body: { approved: true } },
  exclude: { label: "Exclude", done: "Excluded", body: { excluded: true } },
  sessions: {
    label: "Exclude their whole sessions",
    done: "Excluded the sessions of",
    body: { excluded: "session" },
  },
  restore: { label: "Restore", done: "Restored", body: { excluded: false } },
  addTags: { label: "Add tags", done: "Tagged" },
  removeTags: { label: "Remove tags", done: "Removed tags from" },
};

/** @type {(choice: keyof CHOICES) => Promise<void>} `choice` is the one picked at first. */
export async function changeAll(choice) {
  const filters = activeFilters();
  const count = async () => (await api.list({ ...filters, limit: 1 })).total;
  let total = await count();
  if (total === 0) throw new Error("Nothing matches.");

  const tags = tagField([]);
  const pick = (name) => {
    choice = name;
    tags.element.hidden = tags.input.disabled = Boolean(CHOICES[name].body);
  };
  const radio = ([name, { label }]) => {
    const attributes = { type: "radio", name: "choice", checked: name === choice };
    return h("label", h("input", { ...attributes, onchange: () => pick(name) }), label);
  };
  const scope = h("strong", counted(total, "example"));
  const onYes = async () => {
    const { done, body = { [choice]: tags.read() } } = CHOICES[choice];
    if (body[choice]?.length === 0) throw new Error("Name at least one tag.");
    try {
      const { change, total: changed } = await api.fixAll(filters, { ...body, total });
      if (change) record({ change, what: `${done} ${counted(changed, "example")}` });
    } catch (error) {
      if (error.status !== 409) throw error;
      total = await count();
      scope.textContent = counted(total, "example");
      throw new Error(`Nothing was changed, as there are now ${scope.textContent}.`);
    }
    await reload();
  };
  pick(choice);
  const choices = h("div.choices", { role: "radiogroup", "aria-label": "Change" }, [
    Object.entries(CHOICES).map(radio),
  ]);
  ask({
    title: "Change all that match",
    body: [h("p", scope, ` · ${describeFilters() || "No filter is set"}`), choices, tags.element],
    yes: "Change them",
    onYes,
  });
}
