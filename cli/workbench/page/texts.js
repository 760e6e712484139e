// The parts of an example as plain text, for previews and diffs.
import { plain } from "./exact_json.js";

/** @typedef {{label: string, text: string}} Passage */

const SHOWN_OF_URL = 200;
const PREVIEWED = 200;

/** @type {string[]} What a reviewer can edit. */
export const MEMBERS = ["input", "expectedOutput", "rejectedOutput", "rubric", "tags"];

/** @type {(part: Record<string, any>) => string} Names a part that is not text. */
export function describePart(part) {
  const body = part?.[part.type];
  const url = plain(body?.url ?? body?.filename ?? (typeof body === "string" ? body : ""));
  const cut = url.length > SHOWN_OF_URL ? `${url.slice(0, SHOWN_OF_URL)}…` : url;
  return [part?.type === "image_url" ? "image" : plain(part?.type), cut].filter(Boolean).join(": ");
}

/** @type {(content: unknown) => any[]} */
export function partsOf(content) {
  if (Array.isArray(content)) return content;
  return content == null || content === "" ? [] : [{ type: "text", text: plain(content) }];
}

/** @type {(call: Record<string, any>) => string} */
export const textOfCall = (call) =>
  `${plain(call.function?.name)}(${plain(call.function?.arguments)})`;

/** @type {(message: Record<string, any>) => string} */
export function textOfMessage({ content, tool_calls: calls }) {
  const parts = partsOf(content).map((part) => part?.text ?? `[${describePart(part)}]`);
  return [...parts, ...(calls ?? []).map(textOfCall)].join("\n\n");
}

/** @type {(output: Record<string, any> | undefined) => string} */
export function textOfOutput(output) {
  return output?.message ? textOfMessage(output.message) : plain(output?.text ?? output?.value);
}

/** @type {(input: Record<string, any>) => Passage[]} Of an input that is not a chat. */
export function fieldsOf(input) {
  const fields = Object.entries(input).filter(([name]) => name !== "type");
  return fields.map(([label, value]) => ({ label, text: plain(value) }));
}

function passagesOfMessage(message, label) {
  const reasoning = { label: `${label}, reasoning`, text: plain(message.reasoning) };
  return [...(reasoning.text ? [reasoning] : []), { label, text: textOfMessage(message) }];
}

/** @type {(member: string, value: any, label: string) => Passage[]} */
export function passagesOf(member, value, label) {
  if (member === "tags") return [{ label, text: (value ?? []).join(", ") }];
  if (member === "rubric" || value == null) return [{ label, text: plain(value) }];
  if (value.message) return passagesOfMessage(value.message, label);
  if (member !== "input") return [{ label, text: textOfOutput(value) }];
  if (!value.messages) return fieldsOf(value);
  const named = (message, at) => passagesOfMessage(message, `message ${at + 1}, ${message.role}`);
  return [...value.messages.flatMap(named), { label: "tools", text: plain(value.tools) }];
}

/** @type {(example: import("./api.js").Example) => Record<string, string>} As the server's. */
export function previewOf({ input, expectedOutput, rejectedOutput }) {
  const asked = input.messages?.findLast(({ role }) => role === "user") ?? input.messages?.at(-1);
  const prompt = asked ? textOfMessage(asked) : (fieldsOf(input)[0]?.text ?? "");
  const reply = textOfOutput(expectedOutput ?? rejectedOutput);
  const rejected = expectedOutput ? textOfOutput(rejectedOutput) : "";
  const start = (text) => text.slice(0, PREVIEWED);
  return { prompt: start(prompt), reply: start(reply), rejected: start(rejected) };
}
