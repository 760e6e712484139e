// Which examples are listed, and which one is open. Commands act on `current()`, which waits
// for both to arrive, so none can reach an example that is on its way out.
import { api, latestOnly } from "./api.js";
import { fill, h } from "./dom.js";
import { same } from "./exact_json.js";
import { activeFilters } from "./filters.js";
import { ExampleList } from "./list.js";
import { Halt, enqueue } from "./queue.js";
import { address, note } from "./route.js";
import { leaveEditor, openEditor } from "./unsaved.js";
import { empty, failure } from "./widgets.js";

/** @typedef {import("./api.js").Example} Example */

const ifLatestList = latestOnly();
const ifLatestExample = latestOnly();
let id;
let example = null;
let listing;
let opening;
let draw;

/** @type {ExampleList} */
export const list = new ExampleList((picked) => enqueue(() => leaveEditor(() => select(picked))));

/** @type {HTMLElement} */
export const pane = h("section.pane", { "aria-label": "Example" });

/** @type {() => string | undefined} */
export const selectedId = () => id;

/** @type {() => void} */
export const focusList = () => list.element.focus();

/** @type {(drawExample: (example: Example) => import("./dom.js").Child) => void} */
export function drawExamplesWith(drawExample) {
  draw = drawExample;
}

function showInPane(content) {
  pane.ariaBusy = false;
  if (openEditor()) return;
  if (pane.contains(document.activeElement)) focusList();
  fill(pane, content);
}

function drawNothing() {
  const isFiltered = Object.keys(activeFilters()).length > 0;
  const advice = "A reply is an example once a person has approved or corrected it.";
  const leftOut = address("examples", { ...activeFilters(), leftOut: "any" });
  return empty(isFiltered ? "Nothing matches" : "There are no examples yet", [
    h("p", isFiltered ? "Press c to clear the filters." : advice),
    !activeFilters().leftOut && h("a", { href: leftOut }, "Look among the turns that are left out"),
  ]);
}

/** @type {() => Element[]} Which of them scrolls depends on the pane's width. */
export const scrollers = () => [...pane.querySelectorAll(".body, .reading")];

/** @type {(options?: {keepsPlace?: boolean}) => void} */
export function redraw({ keepsPlace } = {}) {
  const places = keepsPlace ? scrollers().map(({ scrollTop }) => scrollTop) : [];
  showInPane(example ? draw(example) : drawNothing());
  places.forEach((place, at) => scrollers()[at]?.scrollTo(0, place));
}

/** @type {(fresh: Example) => void} Takes in what the server says of an example. */
export function accept(fresh) {
  list.update(fresh);
  if (fresh.id !== id) return;
  const keepsPlace = example?.id === id;
  example = fresh;
  redraw({ keepsPlace });
}

/** @type {(next: string | undefined) => Promise<void>} */
export function select(next) {
  id = next;
  list.mark(id);
  const route = address("examples", { ...activeFilters(), id });
  if (pane.isConnected) note(route, { rows: list.ids.length });
  pane.ariaBusy = true;
  const show = (fresh) => {
    if (fresh) return accept(fresh);
    example = null;
    redraw();
  };
  const fail = (error) => {
    example = null;
    showInPane(failure(error, () => select(id)));
  };
  opening = ifLatestExample(id ? api.example(id) : Promise.resolve(null), show, fail);
  return opening;
}

/** @type {() => Promise<void>} Shows what has changed in the open example, if anything has. */
export async function refresh() {
  const before = example;
  const fresh = before && !openEditor() && (await api.example(before.id).catch(() => null));
  if (fresh && example === before && !same(fresh, { ...before, change: undefined })) accept(fresh);
}

/**
 * Loads the list, and opens the first of `wanted` that is in it, or else its first.
 * @param {{rows?: number, wanted?: string[], id?: string}} options `id` is opened, listed or not.
 * @returns {Promise<void>}
 */
export function load({ rows = list.ids.length, wanted = [], id: forced }) {
  pane.ariaBusy = true;
  const show = (page) => {
    list.show(page);
    const ids = new Set(list.ids);
    select(forced ?? wanted.find((each) => ids.has(each)) ?? list.ids[0]);
  };
  const fail = (error) => {
    list.show({ examples: [] });
    example = null;
    showInPane(failure(error, () => load({ rows, wanted, id: forced })));
  };
  listing = ifLatestList(ExampleList.fetch(activeFilters(), rows), show, fail);
  return listing;
}

/** @type {() => Promise<void>} After a change to many: stays as near its place as it can. */
export function reload() {
  const ids = list.ids;
  const at = Math.max(ids.indexOf(id), 0);
  return load({ wanted: [...ids.slice(at), ...ids.slice(0, at).reverse()] });
}

// Another load may take the place of the one that is awaited.
async function listed() {
  for (let awaited; awaited !== listing; ) await (awaited = listing);
}

/** @type {(step: 1 | -1) => Promise<void>} */
export async function move(step) {
  await listed();
  const next = await list.neighbour(id, step);
  if (next !== undefined && next !== id) select(next);
}

/** @type {() => Promise<Example>} */
export async function current() {
  await listed();
  await opening;
  if (!example || example.id !== id || !pane.isConnected) throw new Halt();
  return example;
}
