// Forms that edit the parts of an example in place, and leave alone what they do not show.
import { fill, h } from "./dom.js";
import { parse, plain } from "./exact_json.js";
import { jsonField, textField } from "./text_field.js";
import { describePart } from "./texts.js";
import { button, latestMessages } from "./widgets.js";
import { capitalized } from "./wording.js";

/** @typedef {import("./dom.js").Child} Child */

const SHOWN_MESSAGES = 3;
const ROLES = ["system", "user", "assistant", "tool"];
const OPTIONAL = { instruction: ["context"], prompt: ["system"] };

/**
 * A box that `draw` fills, and fills again after each change that is passed to its argument.
 * @type {(name: string, draw: (change: (apply: () => void) => () => void) => Child) => HTMLElement}
 */
export function redrawn(name, draw) {
  const box = h(name);
  const change = (apply) => () => {
    // Drawing again would wipe out text that has not been stored.
    if (box.querySelector(":invalid")?.reportValidity() === false) return;
    apply();
    fill(box, draw(change));
    ([...box.querySelectorAll("textarea")].at(-1) ?? box.querySelector("button"))?.focus();
  };
  return fill(box, draw(change));
}

const small = (label, action, name) => button(label, action, { kind: "quiet small", name });

function contentFields(message, label) {
  const store = (text) => (message.content = text);
  if (!Array.isArray(message.content)) return textField(label, plain(message.content), store);
  return message.content.map((part) =>
    typeof part.text === "string"
      ? textField(label, part.text, (text) => (part.text = text))
      : h("div.attachment", describePart(part)),
  );
}

function callFields({ function: call }, remove) {
  const storeArguments = (text) => {
    parse(text);
    call.arguments = text;
  };
  const name = textField("Tool's name", call.name, (text) => (call.name = text), "input.code");
  name.required = true;
  return h("div.call", [
    h("header", name, small("Remove call", remove)),
    textField("Arguments, as JSON", plain(call.arguments), storeArguments, "textarea.code"),
  ]);
}

function addCall(message) {
  const id = `call_${crypto.randomUUID().slice(0, 8)}`;
  const call = { id, type: "function", function: { name: "", arguments: "{}" } };
  message.tool_calls = [...(message.tool_calls ?? []), call];
}

function removeCall(message, call) {
  message.tool_calls = message.tool_calls.filter((each) => each !== call);
  if (message.tool_calls.length > 0) return;
  delete message.tool_calls;
  message.content ??= "";
}

/** @type {(message: Record<string, any>, label: string) => HTMLElement} */
export function messageFields(message, label) {
  const storeReasoning = (text) => (message.reasoning = text);
  return redrawn("div.fields", (change) => [
    contentFields(message, label),
    message.tool_calls?.map((call) => callFields(call, change(() => removeCall(message, call)))),
    typeof message.reasoning === "string" &&
      h("label.field", "Reasoning", textField("Reasoning", message.reasoning, storeReasoning)),
    message.role === "assistant" && small("Add a tool call", change(() => addCall(message))),
  ]);
}

function chatFields({ messages }) {
  return redrawn("div.messages", (change) => {
    const draw = (message, at) => {
      const label = `Message ${at + 1}`;
      const roles = [...new Set([...ROLES, message.role])];
      const onchange = () => (message.role = role.value);
      const role = h("select", { "aria-label": `${label}: role`, onchange }, [
        roles.map((name) => new Option(name, name, false, name === message.role)),
      ]);
      const remove = small("✕", change(() => messages.splice(at, 1)), `${label}: remove`);
      return h("div.message", role, messageFields(message, label), remove);
    };
    const role = messages.at(-1)?.role === "user" ? "assistant" : "user";
    const add = change(() => messages.push({ role, content: "" }));
    return [latestMessages(messages, SHOWN_MESSAGES, draw), small("Add a message", add)];
  });
}

/** @type {(value: Record<string, any>, label: string) => Child} For an input or an output. */
export function typedFields(value, label) {
  if (Array.isArray(value.messages)) return chatFields(value);
  if (value.message) return messageFields(value.message, label);
  if (value.type === "json") return jsonField(label, value.value, (json) => (value.value = json));
  const names = new Set([...Object.keys(value), ...(OPTIONAL[value.type] ?? [])]);
  names.delete("type");
  return [...names].map((name) => {
    const store = (text) => (value[name] = text);
    if (names.size === 1) return textField(label, plain(value[name]), store);
    const title = capitalized(name);
    return h("label.field", title, textField(title, plain(value[name]), store));
  });
}
