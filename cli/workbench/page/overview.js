// The funnel from turns to examples, and charts whose bars lead to the list.
import { fill, h } from "./dom.js";
import { activeFilters, filterBar, filterKeys, showFilters } from "./filters.js";
import { address } from "./route.js";
import { onTally, refreshTally } from "./tally.js";
import { failure, inBatches } from "./widgets.js";
import { counted, grouped, spelled } from "./wording.js";

const SHOWN_BARS = 12;

const content = h("div.sheet");
const scroller = h("div.scroller", { tabindex: -1 }, content);
const element = h("div.view", h("h1.unseen", "Overview"));
let drawn;

function gauge(share) {
  const filled = h("span");
  filled.style.width = `${share * 100}%`;
  return h("span.gauge", share > 0 && filled);
}

function drawFunnel({ funnel: { sessions, turns, readyMade, selected, kept } }) {
  const read = turns + readyMade;
  const stage = (title, count, remark, filters) =>
    h(filters ? "a.stage" : "div.stage", { href: filters && address("examples", filters) }, [
      h("h2.label", title),
      h("strong", grouped(count)),
      gauge(count / (read || 1)),
      h("span.faint", remark),
    ]);
  const origins = [
    (turns > 0 || !readyMade) && `${counted(turns, "turn")} in ${counted(sessions, "session")}`,
    readyMade > 0 && `${grouped(readyMade)} ready-made`,
  ];
  return h("section.funnel", { "aria-label": "From turns to examples, in all the data" }, [
    stage("Read", read, origins.filter(Boolean).join(", "), { leftOut: "all" }),
    stage("Selected for a set", selected, `${grouped(read - selected)} are not selected`),
    stage("Examples", kept, `${grouped(selected - kept)} excluded, or dropped by a policy`, {}),
  ]);
}

function drawChart(title, counts, filter, { spell = (name) => name, none = "None.", tone } = {}) {
  const most = Math.max(...counts.map(({ count }) => count));
  const bar = ({ name, count, description }) => {
    const href = name && address("examples", { ...activeFilters(), [filter]: name });
    const label = name ? spell(name) : "none";
    return h("a.bar-row", { href: href || null, title: description || label }, [
      h("span.name", label),
      gauge(count / most),
      h("span.number", grouped(count)),
    ]);
  };
  const bars = most > 0 ? h("div.bars", inBatches(counts, SHOWN_BARS, bar)) : h("p.faint", none);
  return h("section.card.chart", { class: tone, "aria-label": title }, h("h2", title), bars);
}

function draw(overview) {
  const counting = (list) => list.filter(({ count }) => count > 0);
  const spanning = (list) => {
    const used = counting(list);
    return list.slice(list.indexOf(used[0]), list.indexOf(used.at(-1)) + 1);
  };
  const { total } = overview;
  const isFiltered = Object.keys(activeFilters()).length > 0;
  const scope = isFiltered ? `${grouped(total)} under these filters` : counted(total, "example");
  return [
    drawFunnel(overview),
    h("p.faint", `${scope}, ${grouped(overview.reviewed)} reviewed. A bar opens its list.`),
    h("div.charts", [
      drawChart("Left out, by reason", counting(overview.reasons), "leftOut", {
        spell: spelled,
        none: "Nothing is left out.",
        tone: "muted",
      }),
      drawChart("By set", counting(overview.sets), "set", { spell: spelled }),
      drawChart("By split", counting(overview.splits), "split", { spell: spelled }),
      drawChart("By tag", overview.tags, "tag", { none: "No example has a tag." }),
      drawChart("By model", overview.models, "model", { none: "No example names its model." }),
      drawChart("By length, in characters", spanning(overview.lengths), "length"),
      drawChart("Refused, by format", counting(overview.formats), "invalidFor", {
        none: "Each format takes all that it is offered.",
        tone: "warn",
      }),
    ]),
  ];
}

onTally(
  (overview) => {
    // Drawing the same again would only take the focus away.
    const state = JSON.stringify([overview, activeFilters()]);
    if (element.isConnected && state !== drawn) fill(content, draw(overview));
    drawn = element.isConnected && state;
  },
  (error) => {
    drawn = null;
    fill(content, failure(error, () => refreshTally()));
  },
);

function show(parameters, isEntering) {
  if (isEntering) element.append(filterBar, scroller);
  if (isEntering) scroller.focus();
  showFilters("overview", parameters, () => scroller.focus());
  refreshTally(activeFilters());
}

/** @type {import("./main.js").View} */
export const overviewView = { title: "Overview", tab: "overview", element, show, keys: filterKeys };
