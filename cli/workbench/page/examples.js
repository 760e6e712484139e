// The view with the list and the open example side by side, and its keys.
import { applyStaleFix, approve, exclude, excludeSession, tag } from "./actions.js";
import { changeAll } from "./bulk.js";
import { fill, h } from "./dom.js";
import { addExample, edit } from "./editor.js";
import { same } from "./exact_json.js";
import { drawExample, nextTab } from "./example.js";
import { activeFilters, filterBar, filterKeys, showFilters } from "./filters.js";
import { enqueue } from "./queue.js";
import { address } from "./route.js";
import * as selection from "./selection.js";
import { onTally, refreshTally } from "./tally.js";
import { undoLast } from "./undo.js";
import { leaveEditor } from "./unsaved.js";
import { button } from "./widgets.js";
import { counted, grouped } from "./wording.js";

const { current, focusList, list, move, pane } = selection;

function press(selector) {
  enqueue(() => pane.querySelectorAll(selector).forEach((each) => each.click()));
  return current();
}

async function scroll(pages) {
  await current();
  for (const each of selection.scrollers()) each.scrollBy(0, pages * each.clientHeight * 0.8);
}

/** @type {Record<string, import("./keys.js").Command[]>} */
export const exampleKeys = {
  Read: [
    { keys: ["j", "ArrowDown"], label: "Next example", run: () => move(1), repeats: true },
    { keys: ["k", "ArrowUp"], label: "Previous example", run: () => move(-1), repeats: true },
    { keys: [" "], label: "Scroll down", run: () => scroll(1), repeats: true },
    { keys: ["Shift+ "], label: "Scroll up", run: () => scroll(-1), repeats: true },
    { keys: ["o"], label: "Unfold what is hidden", run: () => press(".fold, .earlier") },
    { keys: ["d"], label: "Diff or side by side", run: () => press(".toggle") },
    { keys: ["v"], label: "Next tab of the example", run: nextTab },
  ],
  Review: [
    { keys: ["a"], label: "Approve, and go on", run: approve },
    { keys: ["x"], label: "Exclude or restore", run: exclude },
    { keys: ["s"], label: "The same for its session", run: excludeSession },
    { keys: ["t"], label: "Tag", run: tag },
    { keys: ["p"], label: "Apply a stale fix again", run: applyStaleFix },
    { keys: ["u"], label: "Undo", run: undoLast },
  ],
  "All that match": [
    { keys: ["A"], label: "Approve", run: () => changeAll("approve") },
    { keys: ["X"], label: "Exclude", run: () => changeAll("exclude") },
    { keys: ["T"], label: "Tag", run: () => changeAll("addTags") },
  ],
  Write: [
    { keys: ["e"], label: "Edit the reply", run: () => edit("expectedOutput") },
    { keys: ["r"], label: "Edit the rejected reply", run: () => edit("rejectedOutput") },
    { keys: ["i"], label: "Edit the input", run: () => edit("input") },
    { keys: ["b"], label: "Edit the rubric", run: () => edit("rubric") },
    { keys: ["n"], label: "Add an example", run: addExample },
  ],
};

const count = h("div.count");
const progress = h("progress", { "aria-label": "Reviewed", value: 0 });
const desk = h("div.desk", [
  h("section.listing", { "aria-label": "List" }, [
    h("header.bar", [
      count,
      button("Change all…", () => leaveEditor(() => changeAll("approve"))),
      button("New", () => leaveEditor(addExample), { name: "New example" }),
    ]),
    progress,
    list.element,
  ]),
  pane,
]);
const element = h("div.view", h("h1.unseen", "Examples"));
let listed = null;
let wasRefreshing = false;

function showCount({ total, reviewed, stale, refreshing }) {
  const staleOnes = address("examples", { stale: "true", leftOut: "all" });
  const { leftOut } = activeFilters();
  const scope = leftOut === "all" ? "in all" : "left out";
  fill(count, [
    h("strong", leftOut ? `${grouped(total)} ${scope}` : counted(total, "example")),
    h("div", [
      `${grouped(reviewed)} reviewed`,
      stale > 0 && [" · ", h("a", { href: staleOnes }, `${grouped(stale)} stale`)],
    ]),
  ]);
  progress.value = reviewed / (total || 1);
  if (wasRefreshing && !refreshing) selection.refresh();
  wasRefreshing = refreshing;
}

function show(parameters, isEntering) {
  if (isEntering) element.append(filterBar, desk);
  showFilters("examples", parameters, focusList);
  if (isEntering || !filterBar.contains(document.activeElement)) focusList();
  const isListed = !isEntering && list.ids.length > 0 && same(listed, activeFilters());
  if (isListed) return void selection.select(parameters.id ?? list.ids[0]);
  const rows = history.state?.rows ?? (same(listed, activeFilters()) ? list.ids.length : 0);
  listed = activeFilters();
  selection.load({ rows, id: parameters.id });
  refreshTally(listed);
}

selection.drawExamplesWith(drawExample);
onTally(showCount);
addEventListener("focus", selection.refresh);

/** @type {import("./main.js").View} */
export const examplesView = {
  title: "Examples",
  tab: "examples",
  element,
  show,
  keys: [...Object.values(exampleKeys).flat(), ...filterKeys],
};
