// Modal questions.
import { h } from "./dom.js";
import { Halt, enqueue } from "./queue.js";

/**
 * Opens a dialog and returns at once. Enter confirms, unless a button has the focus.
 * @param {Object} question
 * @param {string} question.title
 * @param {import("./dom.js").Child} question.body
 * @param {string} [question.yes] Without it, the dialog only informs.
 * @param {string} [question.no]
 * @param {boolean} [question.isDestructive] Then `no` has the focus.
 * @param {() => unknown} [question.onYes] If it throws, the dialog comes back with the error.
 * @returns {void}
 */
export function ask({ title, body, yes, no = "Cancel", isDestructive, onYes }) {
  const problem = h("p.problem", { role: "alert" });
  const confirm = async () => {
    try {
      await onYes();
    } catch (error) {
      problem.textContent = error.message;
      open();
      throw new Halt();
    }
  };
  const onsubmit = (event) => {
    event.preventDefault();
    dialog.close();
    enqueue(confirm);
  };
  const decline = h("button", { type: "button", onclick: () => dialog.close() }, no);
  const accept = yes && h("button", { class: isDestructive ? "danger" : "primary" }, yes);
  const form = h("form", { onsubmit }, h("h2", title), body, problem, h("footer", decline, accept));
  const onclose = () => dialog.open || dialog.remove();
  const dialog = h("dialog", { "aria-label": title, onclose }, form);
  const open = () => {
    document.body.append(dialog);
    dialog.showModal();
    const first = form.querySelector("input[type=text]:enabled") ?? (!isDestructive && accept);
    (first || decline).focus({ preventScroll: true });
  };
  open();
}
