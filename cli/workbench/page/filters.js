// The bar of search and filters, which the list and the overview share.
import { api } from "./api.js";
import { fill, h } from "./dom.js";
import { address, go } from "./route.js";
import { onTally } from "./tally.js";
import { button } from "./widgets.js";
import { spelled } from "./wording.js";

/** @typedef {import("./api.js").Filters} Filters */

const TYPING_MS = 250;
const SCOPES = { any: "any reason", all: "and kept too" };
const REVIEWED = { false: "not yet", true: "yes" };

const menu = (name, label, from, spell = (value) => value, fixed = {}) => ({
  name, label, from, spell, options: new Map(Object.entries(fixed)),
});
const MENUS = [
  menu("set", "Set", "sets", spelled),
  menu("split", "Split", "splits", spelled),
  menu("tag", "Tag", "tags"),
  menu("model", "Model", "models"),
  menu("length", "Length", "lengths"),
  menu("reviewed", "Reviewed", null, String, REVIEWED),
  menu("leftOut", "Left out", "reasons", spelled, SCOPES),
  menu("invalidFor", "Refused by", "formats"),
  menu("stale", "Fix", null, String, { true: "stale" }),
];

let filters = {};
let view;
let focusResults;
let timer;
let learning = null;
let exported = [];

function change(changes, options) {
  clearTimeout(timer);
  go(address(view, { ...filters, q: search.value.trim(), ...changes }), options);
}

function searchNow() {
  // A search that is being refined takes one step of Back, not one for each letter.
  if (search.value.trim() !== (filters.q ?? "")) change({}, { replaces: "q" in filters });
}

const search = h("input", {
  type: "search",
  placeholder: "Search text, tags and ids",
  "aria-label": "Search",
  oninput() {
    clearTimeout(timer);
    timer = setTimeout(searchNow, TYPING_MS);
  },
});

function drawMenu(each) {
  let byPointer = false;
  each.shown = h("span", { "aria-hidden": true });
  each.select = h("select", {
    "aria-label": each.label,
    onpointerdown: () => (byPointer = true),
    onkeydown: () => (byPointer = false),
    onchange() {
      change({ [each.name]: each.select.value });
      if (byPointer) focusResults();
    },
  });
  return (each.element = h("div.menu", each.shown, each.select));
}

function updateMenu({ name, label, spell, options, select, shown, element }) {
  const value = filters[name] ?? "";
  if (value && !options.has(value)) options.set(value, spell(value));
  if (select.length !== options.size + 1) {
    const all = [["", "no filter"], ...options];
    fill(select, all.map(([each, text]) => new Option(text, each)));
  }
  select.value = value;
  shown.textContent = value ? `${label}: ${options.get(value)}` : label;
  element.classList.toggle("active", Boolean(value));
  element.hidden = name === "stale" && !value;
}

function learnOptions(overview) {
  exported = overview.formats.filter((format) => format.exported).map(({ name }) => name);
  for (const each of MENUS) {
    for (const { name } of overview[each.from] ?? []) {
      if (name) each.options.set(name, each.spell(name));
    }
    updateMenu(each);
  }
}

function clear() {
  search.value = "";
  go(address(view));
  focusResults();
}

function onsubmit(event) {
  event.preventDefault();
  searchNow();
  focusResults();
}

const clearButton = button("Clear", clear, { key: "c", kind: "quiet" });

/** @type {HTMLElement} */
export const filterBar = h("form.filters", { role: "search", onsubmit }, [
  search,
  MENUS.map(drawMenu),
  clearButton,
]);

/** @type {import("./keys.js").Command[]} */
export const filterKeys = [
  { keys: ["/"], label: "Search", run: () => (search.focus(), search.select()) },
  { keys: ["f"], label: "Go to the filters", run: () => MENUS[0].select.focus() },
  { keys: ["c"], label: "Clear them", run: clear },
  { keys: ["Escape"], label: "Leave them", run: () => filterBar.requestSubmit(), inFields: true },
];

/** @type {() => Filters} */
export const activeFilters = () => filters;

/** @type {() => string} As in "Tag: tone · Split: train". */
export function describeFilters() {
  const menus = MENUS.filter(({ name }) => filters[name]).map(({ shown }) => shown.textContent);
  return [...(filters.q ? [`Search: ${filters.q}`] : []), ...menus].join(" · ");
}

/** @type {() => string[]} The commonest first. */
export const knownTags = () => [...MENUS.find(({ name }) => name === "tag").options.keys()];

/** @type {() => Promise<unknown> | null} Settles once the next function can answer. */
export const formatsKnown = () => learning;

/** @type {(formats?: string[]) => string[]} Those that the pipeline exports, or a filter names. */
export const formatsInUse = (formats = []) =>
  formats.filter((name) => exported.includes(name) || name === filters.invalidFor);

/**
 * Takes the filters from a view's parameters, and leads back to that view when they change.
 * @type {(viewName: string, parameters: Filters, focus: () => void) => void}
 */
export function showFilters(viewName, parameters, focus) {
  const names = ["q", ...MENUS.map(({ name }) => name)].filter((name) => parameters[name]);
  filters = Object.fromEntries(names.map((name) => [name, parameters[name]]));
  view = viewName;
  focusResults = focus;
  if (search.value.trim() !== (filters.q ?? "")) search.value = filters.q ?? "";
  clearButton.hidden = names.length === 0;
  MENUS.forEach(updateMenu);
  learning ??= api.overview({ leftOut: "all" }).then(learnOptions, () => (learning = null));
}

onTally(learnOptions);
