// The list of examples. A row that a fix takes out of the filter stays until the list is loaded
// again, so that nothing moves under the person's hands.
import { api } from "./api.js";
import { fill, h } from "./dom.js";
import { formatsInUse, formatsKnown } from "./filters.js";
import { previewOf } from "./texts.js";
import { badge } from "./widgets.js";
import { spelled } from "./wording.js";

/** @typedef {import("./api.js").Example} Example */

const PAGE = 50;
const LARGEST_PAGE = 500;

/** @type {(example: Example) => import("./dom.js").Child} What a reviewer should know first. */
export function drawStatus({ stale, excluded, leftOut, refusedBy, fixed, approved }) {
  const isEdited = fixed?.some((member) => !["tags", "excluded", "approved"].includes(member));
  return [
    stale?.length > 0 && badge("stale fix", "warn"),
    excluded && badge(excluded === "session" ? "session excluded" : "excluded", "bad"),
    !excluded && leftOut && badge(spelled(leftOut)),
    formatsInUse(refusedBy).length > 0 && badge("refused", "warn"),
    isEdited && badge("edited", "accent"),
    approved && badge("approved", "good"),
  ];
}

function drawRow(row, example) {
  const { prompt, reply, rejected } = example.preview;
  // The pairs of one prompt share their picked reply, and only the loser tells them apart.
  const isLoser = rejected && example.sets.join() === "preference";
  row.classList.toggle("excluded", Boolean(example.excluded));
  const sets = [example.sets.map(spelled).join(", "), ...(example.tags ?? []).map((t) => `#${t}`)];
  return fill(row, [
    h("div.prompt", prompt || example.id),
    h("div.reply", isLoser ? [h("span.lost", "Rejected: "), rejected] : reply || "\u00a0"),
    h("div.meta", h("span.sets", sets.join(" ").trim()), drawStatus(example)),
  ]);
}

export class ExampleList {
  #rows = new Map();
  #filters = {};
  #cursor = null;
  #marked;
  #loadingMore = null;
  #onPick;

  /** @param {(id: string) => void} onPick */
  constructor(onPick) {
    this.#onPick = onPick;
    const attributes = { role: "listbox", tabindex: 0, "aria-label": "Examples" };
    this.element = h("div.rows", { ...attributes, onscroll: () => this.#loadIfNearEnd() });
  }

  /** @returns {string[]} */
  get ids() {
    return [...this.#rows.keys()];
  }

  /**
   * Fetches whole pages until there are `count` rows, without showing them yet.
   * @param {import("./api.js").Filters} filters
   * @param {number} count
   */
  static async fetch(filters, count) {
    const examples = [];
    let page;
    do {
      const limit = Math.min(LARGEST_PAGE, Math.max(PAGE, count - examples.length));
      page = await api.list({ ...filters, limit, cursor: page?.cursor ?? "" });
      examples.push(...page.examples);
    } while (page.cursor && examples.length < count);
    await formatsKnown();
    return { ...page, examples, filters };
  }

  /** @param {{examples: Example[], cursor?: string, filters?: Object}} page From `fetch`. */
  show(page) {
    this.#rows = new Map();
    this.#filters = page.filters;
    this.#loadingMore = null;
    fill(this.element);
    this.#append(page);
  }

  /** @param {Example} example In full. */
  update(example) {
    const row = this.#rows.get(example.id);
    if (row) drawRow(row, { ...example, preview: previewOf(example) });
  }

  /** @param {string | undefined} id */
  mark(id) {
    this.#marked?.setAttribute("aria-selected", false);
    this.#marked = this.#rows.get(id);
    this.#marked?.setAttribute("aria-selected", true);
    this.#marked?.scrollIntoView({ block: "nearest" });
    this.element.setAttribute("aria-activedescendant", this.#marked?.id ?? "");
  }

  /**
   * @param {string | undefined} id One that is not listed counts as before the first.
   * @param {1 | -1} step
   * @returns {Promise<string | undefined>}
   */
  async neighbour(id, step) {
    const at = this.ids.indexOf(id) + step;
    if (at >= this.#rows.size) await this.#loadMore();
    return this.ids[Math.max(at, 0)];
  }

  #append({ examples, cursor }) {
    this.#cursor = cursor;
    for (const example of examples.filter(({ id }) => !this.#rows.has(id))) {
      const row = h("div.row", {
        role: "option",
        id: `row-${this.#rows.size}`,
        "aria-selected": false,
        onclick: () => this.#onPick(example.id),
      });
      this.#rows.set(example.id, row);
      this.element.append(drawRow(row, example));
    }
  }

  #loadMore() {
    if (!this.#cursor) return undefined;
    const rows = this.#rows;
    this.#loadingMore ??= api
      .list({ ...this.#filters, limit: PAGE, cursor: this.#cursor })
      .then((page) => rows === this.#rows && this.#append(page))
      .finally(() => (this.#loadingMore = null));
    return this.#loadingMore;
  }

  #loadIfNearEnd() {
    const { scrollHeight, scrollTop, clientHeight } = this.element;
    // A failure here has raised a banner, and the next scroll tries again.
    if (scrollHeight - scrollTop < 2 * clientHeight) this.#loadMore()?.catch(() => {});
  }
}
