// Training runs, evaluations and the ledger of promotions.
import { api, latestOnly } from "./api.js";
import { drawCurve } from "./curve.js";
import { fill, h } from "./dom.js";
import { address, go } from "./route.js";
import { badge, button, facts, failure, table } from "./widgets.js";
import { grouped, moment } from "./wording.js";

const POLL_MS = 10_000;
const TONES = { succeeded: "good", running: "accent", failed: "bad", revoked: "bad" };

const content = h("div.sheet");
const element = h("div.scroller", { tabindex: -1 }, h("h1.unseen", "Runs"), content);
const ifLatest = latestOnly();
const compared = {};
let timer;
let drawn;

const newestFirst = (list) => list.toSorted((a, b) => b.createdAt.localeCompare(a.createdAt));
const runLink = (run) => run && h("a.code", { href: address("runs", { run }) }, run);
const section = (title, ...children) =>
  h("section.stack", { "aria-label": title }, h("h2", title), children);
const hint = (what, command) => h("p.card.faint", `${what} `, h("code", command), " makes one.");

function drawActive(active) {
  return h("section.card.active", { "aria-label": "Active target" }, [
    h("h2.label", "Active target"),
    h("strong", active.target),
    h("span.faint", ` since ${moment(active.at)}, by ${active.by}`),
    active.run && h("span.faint", ", from run ", runLink(active.run)),
  ]);
}

function drawRun(run) {
  const { step, steps } = run.progress ?? {};
  return h("section.card.run", { "aria-label": `Run ${run.run}` }, [
    drawCurve(run.curve ?? []),
    facts([
      ["Run", h("code", run.run)],
      ["Step", step && `${grouped(step)}${steps ? ` of ${grouped(steps)}` : ""}`],
      ["Error", run.error && h("span.text.problem", run.error)],
      ["Artifact", run.artifact && `${run.artifact.type}: ${run.artifact.uri}`],
      ["Fingerprint", h("code", run.fingerprint)],
      ["Folder", run.dir],
    ]),
  ]);
}

function drawRuns(runs, shown) {
  if (runs.length === 0) return hint("There is no run yet.", "emend train");
  const cells = (run) => {
    const link = runLink(run.run);
    link.ariaCurrent = run.run === shown.run;
    const status = badge(run.status, TONES[run.status]);
    const { model, trainer, method, rows, createdAt } = run;
    return [link, status, model, trainer, method, grouped(rows), moment(createdAt)];
  };
  const headings = ["Run", "Status", "Model", "Trainer", "Method", "Rows", "Started"];
  return [table(headings, runs.map(cells)), drawRun(shown)];
}

function drawEvaluations(evals) {
  if (evals.length === 0) return hint("There is no evaluation yet.", "emend eval");
  compared.b ??= evals[0].eval;
  compared.a ??= evals.find(({ target }) => target !== evals[0].target)?.eval ?? evals[1]?.eval;
  const graders = [...new Set(evals.flatMap(({ scores }) => Object.keys(scores)))];
  const radio = (side, id) =>
    h("input", {
      type: "radio",
      name: side,
      checked: compared[side] === id,
      "aria-label": `${id} as ${side.toUpperCase()}`,
      onchange: () => (compared[side] = id),
    });
  const cells = ({ eval: id, target, run, cases, errors, scores }) => [
    radio("a", id),
    radio("b", id),
    h("code", id),
    h("strong", target),
    runLink(run),
    grouped(cases),
    errors > 0 ? badge(grouped(errors), "bad") : "0",
    ...graders.map((name) => scores[name]?.toFixed?.(3) ?? "–"),
  ];
  const compare = () => go(address("compare", compared));
  const headings = ["A", "B", "Evaluation", "Target", "Run", "Cases", "Errors", ...graders];
  return [
    table(headings, evals.map(cells)),
    evals.length > 1 && h("div", button("Compare B with A", compare, { kind: "primary" })),
  ];
}

function drawLedger(promotions) {
  if (promotions.length === 0) return hint("There is no decision yet.", "emend promote");
  const cells = ({ at, action, active, previous, by, over, override }) => [
    moment(at),
    action === "promote" ? badge("promoted", "good") : badge("rolled back", "warn"),
    h("strong", active.target),
    previous?.target,
    by,
    over && h("a", { href: address("compare", { a: over, b: active.eval }) }, "Comparison"),
    override && h("span.text", `Against the rule: ${override}`),
  ];
  const headings = ["When", "Decision", "Target", "In place of", "By", "Evidence", "Note"];
  return table(headings, promotions.toReversed().map(cells));
}

async function fetchAll(wanted) {
  const history = await api.history();
  const runs = newestFirst(history.runs);
  const id = (runs.find(({ run }) => run === wanted) ?? runs[0])?.run;
  return { ...history, runs, shown: id && (await api.run(id)) };
}

function show(parameters, isEntering) {
  clearTimeout(timer);
  if (isEntering) element.focus();
  const again = () => element.isConnected && show(parameters);
  const draw = (all) => {
    if (all.runs.some(({ status }) => status === "running")) timer = setTimeout(again, POLL_MS);
    if (drawn === (drawn = JSON.stringify(all))) return;
    if (content.contains(document.activeElement)) element.focus();
    fill(content, [
      all.active && drawActive(all.active),
      section("Training runs", drawRuns(all.runs, all.shown)),
      section("Evaluations", drawEvaluations(newestFirst(all.evals))),
      section("Promotions", drawLedger(all.promotions)),
    ]);
  };
  ifLatest(fetchAll(parameters.run), draw, (error) => {
    drawn = null;
    fill(content, failure(error, again));
  });
}

/** @type {import("./main.js").View} */
export const runsView = { title: "Runs", tab: "runs", element, show, keys: [] };
