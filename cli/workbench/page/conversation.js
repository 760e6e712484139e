// An example as it reads: the messages, then the reply beside the one that it beats or mends.
import { diff, likeness } from "./diff.js";
import { drawDiff } from "./diff_view.js";
import { h } from "./dom.js";
import { plain, pretty } from "./exact_json.js";
import { longText } from "./long_text.js";
import { describePart, fieldsOf, partsOf, textOfCall, textOfOutput } from "./texts.js";
import { button, latestMessages } from "./widgets.js";
import { counted } from "./wording.js";

/** @typedef {import("./api.js").Example} Example */

const SHOWN_MESSAGES = 3;
const MOST_SHOWN_MESSAGES = 21; // To reach back past tool calls to the question.
const SHOWN_OF_CONTEXT = 280;
const SHOWN_OF_QUESTION = 1500;
// Below this, two replies were written apart, and marks on their words are only noise.
const ALIKE = 0.5;
const TARGETS = { preferred: "Corrected reply", picked: "Picked reply", original: "Target reply" };

function aside(summary, text) {
  return text && h("details", h("summary", summary), h("div.text.code", longText(text)));
}

function drawContent(message, limit) {
  const drawPart = (part) =>
    typeof part?.text === "string"
      ? h("div.text", { class: message.role === "tool" && "code" }, longText(part.text, limit))
      : h("div.attachment", describePart(part));
  const drawCall = (call) => h("div.text.code.call", longText(textOfCall(call), limit));
  const calls = message.tool_calls ?? [];
  const parts = [...partsOf(message.content).map(drawPart), ...calls.map(drawCall)];
  return [aside("Reasoning", plain(message.reasoning)), parts, parts.length === 0 && blank()];
}

const blank = () => h("em.faint", "blank");

function row(role, content) {
  return h("div.message", { "data-role": role }, h("h3", role), h("div.said", content));
}

function drawInput(input) {
  if (!input.messages) {
    const draw = ({ label, text }) => row(label, h("div.text", longText(text, SHOWN_OF_QUESTION)));
    return fieldsOf(input).map(draw);
  }
  const { messages, tools } = input;
  const question = messages.findLastIndex(({ role }) => role === "user");
  const draw = (message, at) =>
    row(message.role, drawContent(message, at < question ? SHOWN_OF_CONTEXT : SHOWN_OF_QUESTION));
  const shown = Math.min(Math.max(messages.length - question, SHOWN_MESSAGES), MOST_SHOWN_MESSAGES);
  return [
    tools?.length > 0 && row("tools", aside(counted(tools.length, "definition"), pretty(tools))),
    latestMessages(messages, shown, draw),
  ];
}

function drawOutput(output) {
  if (output.message) return drawContent(output.message);
  const text = textOfOutput(output);
  return h("div.text", { class: output.type === "json" && "code" }, longText(text) || blank());
}

const drawRubric = (rubric) =>
  h("div.text", { class: typeof rubric !== "string" && "code" }, longText(plain(rubric)));

const card = (kind, title, content) => h("section.card", { class: kind }, h("h3", title), content);

function drawPair(expected, other, [title, otherTitle], options) {
  const pieces = diff(textOfOutput(other), textOfOutput(expected));
  const isAlike = likeness(pieces) >= ALIKE && pieces.some((piece) => !piece.same);
  const isInline = options.showsChanges ?? isAlike;
  const toggle = () => options.onToggle(!isInline);
  const label = isInline ? "Side by side" : "Diff";
  const reasoning = (output) => aside("Reasoning", plain(output.message?.reasoning));
  const side = (output, kind) =>
    isAlike ? [reasoning(output), drawDiff(pieces, { side: kind })] : drawOutput(output);
  const against = `${title}, against the ${otherTitle.toLowerCase()}`;
  const both = isInline
    ? [card("target", against, [reasoning(expected), drawDiff(pieces)])]
    : [
        card("target", title, side(expected, "added")),
        card("rejected", otherTitle, side(other, "removed")),
      ];
  // The longer reply gets more of the width, so that both end sooner.
  for (const each of both) each.style.flexGrow = Math.max(each.textContent.length, 300);
  return h("div.pair", both, button(label, toggle, { key: "d", kind: "quiet small toggle" }));
}

function drawReplies(example, options) {
  const { expectedOutput: expected, rejectedOutput: rejected } = example;
  const isTurn = example.kind === "turn";
  if (!expected) {
    const title = isTurn ? "The model's reply, which is no training target" : "Rejected reply";
    return rejected && card(isTurn ? "" : "rejected", title, drawOutput(rejected));
  }
  const title = (isTurn && TARGETS[example.metadata?.target]) || "Expected reply";
  const original = example.original?.expectedOutput;
  const other = rejected ?? (textOfOutput(original) !== textOfOutput(expected) && original);
  if (!other) return card("target", title, drawOutput(expected));
  const isOriginal = title === TARGETS.preferred && textOfOutput(other) === textOfOutput(original);
  const otherTitle = isOriginal || !rejected ? "Original" : "Rejected reply";
  return drawPair(expected, other, [title, otherTitle], options);
}

/**
 * @param {Example} example
 * @param {{showsChanges?: boolean, onToggle: (showsChanges: boolean) => void}} options Without
 *   `showsChanges`, replies that are alike are shown as a diff, and others side by side.
 * @returns {import("./dom.js").Child}
 */
export function drawConversation(example, options) {
  const { rubric } = example;
  return [
    h("div.messages", drawInput(example.input)),
    drawReplies(example, options),
    rubric != null && card("", "Rubric", drawRubric(rubric)),
  ];
}
