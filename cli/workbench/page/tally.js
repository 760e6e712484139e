// The server's counts for the filters in force, kept fresh, and what it says about its own state.
import { api, latestOnly } from "./api.js";
import { h } from "./dom.js";
import { banner } from "./notices.js";
import { leaveEditor } from "./unsaved.js";
import { button } from "./widgets.js";

const PAUSE_MS = 300;
const POLL_MS = 1000;

const listeners = [];
const ifLatest = latestOnly();
let filters = {};
let timer;

async function reloadSources() {
  banner("sources", "Reading the sources…");
  try {
    await api.reload();
    location.reload();
  } catch (error) {
    offerReload();
    throw error;
  }
}

function offerReload() {
  const reload = button("Read them again", () => leaveEditor(reloadSources));
  banner("sources", [h("span", "The sources have changed since they were read."), reload]);
}

function publish(overview) {
  document.getElementById("pipeline").textContent = overview.name ?? "";
  if (overview.sourcesChanged) offerReload();
  else banner("sources", null);
  if (overview.refreshing) refreshTallySoon(POLL_MS);
  for (const { use } of listeners) use(overview);
}

/** @type {(use: (overview: Record<string, any>) => void, fail?: (error: Error) => void) => void} */
export function onTally(use, fail) {
  listeners.push({ use, fail });
}

/** @type {(next?: import("./api.js").Filters) => Promise<void>} */
export function refreshTally(next = filters) {
  filters = next;
  clearTimeout(timer);
  const report = (error) => listeners.forEach(({ fail }) => fail?.(error));
  return ifLatest(api.overview(filters), publish, report);
}

/** @type {(delay?: number) => void} Once for a run of quick changes. */
export function refreshTallySoon(delay = PAUSE_MS) {
  clearTimeout(timer);
  timer = setTimeout(refreshTally, delay);
}

addEventListener("focus", () => refreshTallySoon());
