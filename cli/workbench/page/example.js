// The open example: its actions, its tabs, and the facts beside them.
import { applyStaleFix, approve, exclude, excludeSession, staleFields, tag } from "./actions.js";
import { drawConversation } from "./conversation.js";
import { differences, drawDifferences } from "./diff_view.js";
import { h } from "./dom.js";
import { edit } from "./editor.js";
import { formatsInUse } from "./filters.js";
import { drawStatus } from "./list.js";
import { drawRail } from "./rail.js";
import { distinct, drawRow, pickFormat } from "./row.js";
import { current, pane, redraw } from "./selection.js";
import { MEMBERS } from "./texts.js";
import { badge, button, empty } from "./widgets.js";
import { spelled } from "./wording.js";

/** @typedef {import("./api.js").Example} Example */

const TABS = ["Conversation", "Fixes", "Redaction", "Exact row"];

let tab = TABS[0];
let toggled = {};

function showTab(next) {
  const hadFocus = pane.contains(document.activeElement);
  tab = next;
  redraw();
  if (hadFocus) pane.querySelector(".tabs [aria-pressed=true]")?.focus();
}

/** @type {() => Promise<void>} */
export async function nextTab() {
  await current();
  showTab(TABS[(TABS.indexOf(tab) + 1) % TABS.length]);
}

function drawStale(example) {
  const fields = staleFields(example);
  const members = MEMBERS.filter((member) => member in fields);
  const changes = differences(example, fields, members);
  const names = example.stale.map(spelled).join(", ");
  const apply = button("Apply it again", applyStaleFix, { key: "p" });
  return h("section.callout", [
    h("header", h("strong", "A fix is held back, as its source has changed"), apply),
    changes.length > 0 ? drawDifferences(changes) : h("p", `It sets: ${names}.`),
  ]);
}

function drawRefusals({ formats, refusedBy }) {
  const names = formatsInUse(refusedBy);
  const refusing = distinct(formats).filter(({ name }) => names.includes(name));
  const byReason = Map.groupBy(refusing, ({ refusal }) => refusal);
  const draw = ([refusal, group]) =>
    h("p", h("strong", `Refused by ${group.map(({ name }) => name).join(", ")}: `), refusal);
  return names.length > 0 && h("section.callout", [...byReason].map(draw));
}

function drawReading(example) {
  const onToggle = (showsChanges) => {
    toggled = { id: example.id, showsChanges };
    redraw({ keepsPlace: true });
  };
  const showsChanges = toggled.id === example.id ? toggled.showsChanges : undefined;
  return [
    example.stale?.length > 0 && drawStale(example),
    drawRefusals(example),
    drawConversation(example, { showsChanges, onToggle }),
  ];
}

function drawChanges(changes, introduction, otherwise) {
  return changes.length > 0 ? [h("p.faint", introduction), drawDifferences(changes)] : otherwise;
}

function drawActions({ approved, excluded, leftOut, expectedOutput }) {
  const needsReply = leftOut && !excluded && !expectedOutput;
  const approval = needsReply ? "Mark reviewed" : "Approve";
  const isWhole = excluded === "session";
  return h("div.actions", { role: "group", "aria-label": "Actions" }, [
    button(approved ? "Next" : approval, approve, { key: "a", kind: !needsReply && "primary" }),
    button("Edit", () => edit("expectedOutput"), { key: "e", kind: needsReply && "primary" }),
    button("Tag", tag, { key: "t" }),
    !isWhole && button(excluded ? "Restore" : "Exclude", exclude, { key: "x" }),
    button(isWhole ? "Restore session" : "Exclude session", excludeSession, { key: "s" }),
  ]);
}

/** @type {(example: Example) => import("./dom.js").Child} */
export function drawExample(example) {
  const { original, curated, fixed = [] } = example;
  const edited = MEMBERS.filter((member) => fixed.includes(member));
  const changes = {
    Fixes: original ? differences(original, example, edited) : [],
    Redaction: curated ? differences(example, curated, MEMBERS) : [],
  };
  const bodies = {
    Conversation: () => drawReading(example),
    Fixes: () =>
      drawChanges(changes.Fixes, "What reviewers have changed, against the source.", [
        empty("No fixes", h("p", "Nothing here differs from its source.")),
      ]),
    Redaction: () =>
      drawChanges(changes.Redaction, "What the policies will replace before a row is written.", [
        empty("Nothing is replaced", h("p", "No policy of the pipeline rewrites this example.")),
      ]),
    "Exact row": () => drawRow(example),
  };
  const drawTab = (name) => {
    const count = changes[name]?.length > 0 && badge(String(changes[name].length), "accent");
    const element = button([name, count], () => showTab(name));
    element.ariaPressed = name === tab;
    return element;
  };
  const showRow = (format) => (pickFormat(format), showTab("Exact row"));
  return [
    h("header.bar", h("h2.id", { title: example.id }, example.id), drawActions(example)),
    h("div.body", [
      h("div.tabs", TABS.map(drawTab), h("span.chips", drawStatus(example))),
      h("div.reading", { tabindex: 0, role: "region", "aria-label": tab }, bodies[tab]()),
      drawRail(example, showRow),
    ]),
  ];
}
