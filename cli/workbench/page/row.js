// The exact bytes that a format would write for an example.
import { api, latestOnly } from "./api.js";
import { fill, h } from "./dom.js";
import { longText } from "./long_text.js";
import { toast } from "./notices.js";
import { button, empty, failure, table } from "./widgets.js";
import { capitalized, counted, spelled } from "./wording.js";

let picked;

/** @type {(format: string) => void} It holds from one example to the next. */
export function pickFormat(format) {
  picked = format;
}

/**
 * Several exports may use one format. This keeps the verdict that matters most for each.
 * @type {<T extends {name: string, offered: boolean, refusal?: string}>(formats: T[]) => T[]}
 */
export function distinct(formats) {
  const rank = ({ offered, refusal }) => (offered ? Number(!refusal) : 2);
  const ranked = formats.toSorted((a, b) => rank(a) - rank(b));
  return [...Map.groupBy(ranked, ({ name }) => name).values()].map(([first]) => first);
}

function drawBytes({ row, set, why }) {
  if (row == null) return empty("No row", h("p", capitalized(why ?? "")));
  const copy = async () => {
    await navigator.clipboard.writeText(row);
    toast(h("span", "Copied the row."));
  };
  const size = counted(new Blob([row]).size, "byte");
  const title = set ? `${size}, from the ${spelled(set)} set` : size;
  return h("section.card", [
    h("header", h("h3", title), button("Copy", copy)),
    h("div.text.code", longText(row)),
  ]);
}

function drawExports(exports = []) {
  const cells = ({ path, written, why }) => [h("code", path), written ? "Yes" : `No: ${why}`];
  return exports.length > 0 && table(["Export", "Holds this example"], exports.map(cells));
}

/** @type {(example: import("./api.js").Example) => import("./dom.js").Child} */
export function drawRow({ id, formats, exports }) {
  const result = h("div");
  const ifLatest = latestOnly();
  const show = () =>
    ifLatest(
      api.row(select.value, id),
      (row) => fill(result, drawBytes(row)),
      (error) => fill(result, failure(error, show)),
    );
  const onchange = () => (pickFormat(select.value), show());
  const names = distinct(formats).map(({ name }) => name);
  const select = h("select", { onchange }, names.map((name) => new Option(name, name)));
  const taking = formats.find(({ offered, refusal }) => offered && !refusal);
  select.value = names.includes(picked) ? picked : (taking?.name ?? names[0]);
  show();
  return [h("label.inline", "Format", select), result, drawExports(exports)];
}
