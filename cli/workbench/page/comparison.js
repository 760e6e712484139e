// The report of `emend compare`, as the server writes it, under its own style sheet.
import { api, latestOnly } from "./api.js";
import { fill, h } from "./dom.js";
import { address } from "./route.js";
import { empty } from "./widgets.js";

const content = h("div");
const back = h("a", { href: address("runs") }, "← Runs and evaluations");
const element = h("div.scroller", { tabindex: -1 }, h("div.sheet", back, content));
const ifLatest = latestOnly();

function drawReport({ html }) {
  const report = h("div.report", { hidden: true });
  const onload = () => (report.hidden = false);
  const style = h("link", { rel: "stylesheet", href: "report.css", onload });
  // The server has escaped all text in it, and nothing that DOMParser makes can run.
  const { body } = new DOMParser().parseFromString(html, "text/html");
  report.attachShadow({ mode: "open" }).append(style, ...body.childNodes);
  return report;
}

function drawRefusal(error, { a, b, common }) {
  const shared = address("compare", { a, b, common: "true" });
  const mayHelp = !common && error.message.includes("--common");
  return empty("These cannot be compared", [
    h("p", error.message),
    mayHelp && h("a", { href: shared }, "Compare what they have in common"),
  ]);
}

function show(parameters) {
  element.focus();
  fill(content, h("p.empty", "Comparing…"));
  ifLatest(
    api.comparison(parameters.a, parameters.b, Boolean(parameters.common)),
    (comparison) => fill(content, drawReport(comparison)),
    (error) => fill(content, drawRefusal(error, parameters)),
  );
}

/** @type {import("./main.js").View} */
export const comparisonView = { title: "Comparison", tab: "runs", element, show, keys: [] };
