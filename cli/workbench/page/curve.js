// A run's losses, by step.
import { h, svg } from "./dom.js";
import { figure, grouped } from "./wording.js";

const [WIDTH, HEIGHT] = [720, 240];
const MARGIN = { left: 48, right: 16, top: 10, bottom: 26 };
const SERIES = { loss: "Training loss", testLoss: "Test loss" };
const MOST_DOTS = 40;

// Round values that span `values`, and where each value falls between `from` and `to`.
function scale(values, from, to, smallestStep = 0) {
  const [least, most] = [Math.min, Math.max].map((pick) => values.reduce((a, b) => pick(a, b)));
  const rough = (most - least || Math.abs(most) || 1) / 5;
  const unit = 10 ** Math.floor(Math.log10(rough));
  const round = [1, 2, 5, 10].map((times) => times * unit).find((each) => each >= rough);
  const step = Math.max(round, smallestStep);
  const first = Math.floor(least / step);
  const steps = Math.max(Math.ceil(most / step) - first, 1);
  return {
    ticks: Array.from({ length: steps + 1 }, (_, at) => (first + at) * step),
    at: (value) => (from + ((value / step - first) / steps) * (to - from)).toFixed(1),
  };
}

function drawSeries({ name, points }, x, y) {
  const line = points.map((point) => `${x.at(point.step)},${y.at(point[name])}`).join(" ");
  const dot = (point) =>
    svg("circle", { cx: x.at(point.step), cy: y.at(point[name]), r: 3 }, [
      svg("title", `Step ${grouped(point.step)}: ${figure(point[name])}`),
    ]);
  const dots = points.length <= MOST_DOTS && points.map(dot);
  return svg("g", { class: name }, svg("polyline", { points: line }), dots);
}

/** @type {(curve: {step: number, loss?: number, testLoss?: number}[]) => HTMLElement} */
export function drawCurve(curve) {
  const has = (name) => (point) => Number.isFinite(point.step) && Number.isFinite(point[name]);
  const series = Object.keys(SERIES)
    .map((name) => ({ name, points: curve.filter(has(name)) }))
    .filter(({ points }) => points.length > 0);
  if (series.length === 0) return h("p.empty", "This run has reported no loss.");

  const [left, right, bottom] = [MARGIN.left, WIDTH - MARGIN.right, HEIGHT - MARGIN.bottom];
  const all = (pick) => series.flatMap(({ name, points }) => points.map((at) => at[pick ?? name]));
  const x = scale(all("step"), left, right, 1);
  const y = scale(all(), bottom, MARGIN.top);
  const describe = ({ name, points }) =>
    `${SERIES[name]} ${figure(points[0][name])} → ${figure(points.at(-1)[name])}`;
  const label = series.map(describe).join(", ");
  return h("figure.curve", [
    h("figcaption", series.map((each) => h("span", { class: each.name }, describe(each)))),
    svg("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": label }, [
      y.ticks.map((tick) => [
        svg("line", { x1: left, x2: right, y1: y.at(tick), y2: y.at(tick) }),
        svg("text", { class: "y", x: left - 8, y: y.at(tick) }, figure(tick)),
      ]),
      x.ticks.map((tick, at) =>
        svg("text", { x: x.at(tick), y: HEIGHT - 6 }, `${at ? "" : "step "}${grouped(tick)}`),
      ),
      series.map((each) => drawSeries(each, x, y)),
    ]),
  ]);
}
