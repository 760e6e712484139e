// A working copy of an example, and the form that changes it.
import { fill, h } from "./dom.js";
import { copy, same } from "./exact_json.js";
import { redrawn, typedFields } from "./fields.js";
import { jsonField, textField } from "./text_field.js";
import { button } from "./widgets.js";
import { capitalized, spelled } from "./wording.js";

/** @typedef {import("./api.js").Example} Example */

const EDITED = ["input", "expectedOutput", "rejectedOutput", "rubric"];
const FROM_MODEL = "This starts as the model's own reply. Saving makes it a training target.";
const FROM_SIBLING =
  "This is the reply that was picked over this turn's. Changing it here makes it this turn's " +
  "correction. To mend it in all its pairs, edit the picked turn.";

function blank(member, { input }) {
  if (member === "rubric") return "";
  if (input && input.type !== "chat") return { type: "text", text: "" };
  return { type: "chat_message", message: { role: "assistant", content: "" } };
}

export class Draft {
  #example;
  #values;
  #atStart;
  #unwritten = new Set();
  #remark;

  /**
   * @param {Example} example
   * @param {string[]} wanted Members that get a field even if the example lacks them.
   */
  constructor(example, wanted) {
    this.#example = example;
    this.#values = Object.fromEntries(EDITED.map((member) => [member, copy(example[member])]));
    if (example.metadata?.target === "picked") this.#remark = FROM_SIBLING;
    for (const member of wanted) this.#start(member);
    this.#atStart = copy(this.#values);
    this.element = h("div.stack");
    this.#drawAll();
  }

  /** @returns {Record<string, any>} Null for a member that is absent, or was never written. */
  get members() {
    const valueOf = (member) => {
      const value = this.#values[member];
      const isUnwritten = this.#unwritten.has(member) && same(value, blank(member, this.#values));
      return isUnwritten ? null : value;
    };
    return Object.fromEntries(EDITED.map((member) => [member, valueOf(member)]));
  }

  /** @returns {Record<string, any>} The members that differ from the example's. */
  get changes() {
    const isChanged = ([member, value]) => !same(value, this.#example[member]);
    return Object.fromEntries(Object.entries(this.members).filter(isChanged));
  }

  /** @returns {boolean} Whether the person has done anything that could be lost. */
  get isDirty() {
    return !same(this.#values, this.#atStart) || Boolean(this.element.querySelector(":invalid"));
  }

  /** @param {string} member */
  focus(member) {
    const section = this.element.children[EDITED.indexOf(member)];
    const fields = [...section.querySelectorAll("textarea")];
    const isChat = member === "input" && this.#values.input?.messages;
    const field = fields.at(isChat ? -1 : 0) ?? section.querySelector("button");
    field.focus({ preventScroll: true });
    field.scrollIntoView({ block: "nearest" });
  }

  #start(member) {
    if (this.#values[member] !== null) return;
    const { kind, original } = this.#example;
    const own = member === "expectedOutput" && kind === "turn" && original?.expectedOutput;
    this.#values[member] = own ? copy(own) : blank(member, this.#values);
    if (own) this.#remark = FROM_MODEL;
    else this.#unwritten.add(member);
  }

  #swap() {
    if (this.element.querySelector(":invalid")?.reportValidity() === false) return;
    const { expectedOutput, rejectedOutput } = this.#values;
    Object.assign(this.#values, { expectedOutput: rejectedOutput, rejectedOutput: expectedOutput });
    this.#remark = null;
    this.#drawAll();
    this.focus("expectedOutput");
  }

  #drawAll() {
    fill(this.element, EDITED.map((member) => this.#draw(member)));
  }

  #draw(member) {
    const label = capitalized(spelled(member));
    const store = (value) => (this.#values[member] = value);
    const swap = button("Swap with the reply", () => this.#swap(), { kind: "quiet small" });
    let asJson = false;
    return redrawn("section.member", (change) => {
      const value = this.#values[member];
      const act = (text, apply) =>
        button(text, change(apply), { kind: "quiet small", name: `${label}: ${text}` });
      if (value === null && !asJson) {
        return h("header", h("h3", label), act("Add", () => this.#start(member)));
      }
      const isPlain = typeof value === "string";
      const hasForm = member === "rubric" ? isPlain : !isPlain;
      const form = () => (isPlain ? textField(label, value, store) : typedFields(value, label));
      return [
        h("header", [
          h("h3", label),
          member === "rejectedOutput" && swap,
          (hasForm || asJson) && act(asJson ? "Edit as text" : "Edit as JSON", () => {
            asJson = !asJson;
          }),
          member !== "input" && act("Remove", () => (store(null), (asJson = false))),
        ]),
        member === "expectedOutput" && this.#remark && h("p.faint", this.#remark),
        asJson || !hasForm ? jsonField(`${label}, as JSON`, value, store) : form(),
      ];
    });
  }
}
