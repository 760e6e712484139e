// Starts the page, and switches between its views.
import { comparisonView } from "./comparison.js";
import { fill } from "./dom.js";
import { editorKeys } from "./editor.js";
import { exampleKeys, examplesView } from "./examples.js";
import { activeFilters, filterKeys } from "./filters.js";
import { showHelp } from "./help.js";
import { listenForKeys } from "./keys.js";
import { banner } from "./notices.js";
import { overviewView } from "./overview.js";
import { address, go, startRouting } from "./route.js";
import { runsView } from "./runs.js";
import { selectedId } from "./selection.js";
import { refreshTally } from "./tally.js";
import { switchTheme } from "./theme.js";
import { openEditor } from "./unsaved.js";

/**
 * @typedef {Object} View
 * @property {string} title
 * @property {string} tab The link in the header that leads to it, or near.
 * @property {HTMLElement} element
 * @property {(parameters: Record<string, string>, isEntering: boolean) => void} show
 * @property {import("./keys.js").Command[]} keys
 */

const VIEWS = new Map([
  ["examples", examplesView],
  ["overview", overviewView],
  ["runs", runsView],
  ["compare", comparisonView],
]);
const TABS = {
  examples: () => address("examples", { ...activeFilters(), id: selectedId() }),
  overview: () => address("overview", activeFilters()),
  runs: () => address("runs"),
};

const help = () =>
  showHelp({ ...exampleKeys, Editor: editorKeys, Filters: filterKeys, Anywhere: globalKeys });

const globalKeys = [
  { keys: ["1"], label: "Examples", run: () => go(TABS.examples()) },
  { keys: ["2"], label: "Overview", run: () => go(TABS.overview()) },
  { keys: ["3"], label: "Runs", run: () => go(TABS.runs()) },
  { keys: ["m"], label: "Light or dark", run: switchTheme },
  { keys: ["?"], label: "These keys", run: help },
];

let view;

function show(name, parameters) {
  const before = view;
  view = VIEWS.get(name) ?? examplesView;
  if (view !== before) fill(document.querySelector("main"), view.element);
  document.title = `${view.title} · emend`;
  for (const tab of Object.keys(TABS)) {
    document.getElementById(`to-${tab}`).ariaCurrent = tab === view.tab ? "page" : null;
  }
  view.show(parameters, view !== before);
  if (!before && view.tab === "runs") refreshTally({});
}

function start() {
  for (const [tab, target] of Object.entries(TABS)) {
    const link = document.getElementById(`to-${tab}`);
    link.addEventListener("click", () => (link.href = target()));
  }
  document.getElementById("theme").addEventListener("click", switchTheme);
  document.getElementById("help").addEventListener("click", help);
  listenForKeys(() => [...(openEditor() ? editorKeys : view.keys), ...globalKeys]);
  startRouting(show);
}

if (JSON.rawJSON) start();
else banner("browser", "This browser is too old to keep every digit of a number. Update it.");
