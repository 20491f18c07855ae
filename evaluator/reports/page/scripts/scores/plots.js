// Plots of scores. A series is `{ name, n, scores }`, where `n` picks its colour and shape.

const PLOT = { left: 40, right: 372, top: 14, bottom: 160 };
const SHAPES = Object.values({
  circle: "M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
  square: "M-3.5-3.5h7v7h-7z",
  diamond: "M0-5 5 0 0 5-5 0z",
  up: "M0-4.5 4.5 4h-9z",
  down: "M0 4.5 4.5-4h-9z",
});
const COLOURS = 7;

const plotX = (share) => PLOT.left + 14 + share * (PLOT.right - PLOT.left - 28);
const plotY = (score) => PLOT.bottom - score * (PLOT.bottom - PLOT.top);
const withInterval = ({ value, low, high }) => `${percent(value)} (${percent(low)} to ${percent(high)})`;
const colourOf = (n) => `series-${n % COLOURS}`;

function level(score, name) {
  return svg("line", { class: name, x1: PLOT.left, x2: PLOT.right, y1: plotY(score), y2: plotY(score) });
}

function point(n, x, y, tip) {
  const attributes = { class: "point", d: SHAPES[n % SHAPES.length], transform: `translate(${x} ${y})` };
  return svg("path", attributes, tip && svg("title", {}, tip));
}

function seriesKey({ name, n }) {
  const attributes = { class: `marker ${colourOf(n)}`, viewBox: "-6 -6 12 12", "aria-hidden": true };
  return [svg("svg", attributes, point(n, 0, 0)), name];
}

/** Scores go up from 0 to 100%. Each tick is a place on the x axis, with its label. */
function figure(title, ticks, marks, keys) {
  const rules = [0, 0.25, 0.5, 0.75, 1].map((score) => [
    level(score, "rule"),
    svg("text", { x: PLOT.left - 6, y: plotY(score) + 3, "text-anchor": "end" }, `${score * 100}%`),
  ]);
  const labels = ticks.map(([x, label]) => svg("text", { x, y: PLOT.bottom + 15, "text-anchor": "middle" }, label));
  const attributes = { class: "plot", viewBox: "0 0 380 180", role: "img", "aria-label": title };
  const chart = svg("svg", attributes, rules, labels, marks);
  return h("div", h("h3", title), chart, h("div.legend", keys.map((key) => h("span", key))));
}

function axisOfK(highest) {
  const x = (k) => plotX((k - 1) / (highest - 1));
  const ks = Array.from({ length: highest }, (_, at) => at + 1);
  const labelled = ks.filter((k) => highest <= 8 || k === 1 || k % 4 === 0);
  return { x, ticks: labelled.map((k) => [x(k), k === 1 ? "k = 1" : k]) };
}

const highestK = (scores) => Object.keys(scores.pass_hat_k).length;

/** The line of pass^k or pass@k, as `sign` says. That of pass^k has its 95% band. */
function curve({ name, n, scores }, sign, x) {
  const ks = Object.keys(scores.pass_hat_k).map(Number);
  const estimate = (k) => scores.estimates[`pass${sign}${k}`];
  const points = (field) => ks.map((k) => `${x(k)},${plotY(estimate(k)[field])}`);
  return svg(
    "g",
    { class: sign === "^" ? `every ${colourOf(n)}` : "some" },
    sign === "^" && svg("polygon", { points: [...points("high"), ...points("low").reverse()].join(" ") }),
    svg("polyline", { points: points("value").join(" ") }),
    ks.map((k) => point(n, x(k), plotY(estimate(k).value), `${name}: pass${sign}${k} ${withInterval(estimate(k))}`)),
  );
}

function runPlot(run) {
  if (run.bounds || highestK(run) < 2) return null;
  const [series, { x, ticks }] = [{ name: run.name, n: 0, scores: run }, axisOfK(highestK(run))];
  const keys = { "series-0": "pass^k: all pass", some: "pass@k: any", floor: "do nothing" };
  return figure(
    "Reliability over k trials",
    ticks,
    [run.floor && level(run.floor.reward, "floor"), curve(series, "@", x), curve(series, "^", x)],
    Object.entries(keys).map(([name, text]) => [h(`i.key.${name}`), text]),
  );
}

function reliabilityPlot(series, where) {
  const highest = Math.max(...series.map(({ scores }) => highestK(scores)));
  if (highest < 2) return null;
  const { x, ticks } = axisOfK(highest);
  return figure(`pass^k against k, ${where}`, ticks, series.map((each) => curve(each, "^", x)), series.map(seriesKey));
}

/** Round amounts from zero to at least `most`. */
function costTicks(most) {
  const unit = 10 ** Math.floor(Math.log10(most / 4));
  const step = [1, 2, 5, 10].map((times) => times * unit).find((size) => size * 4 >= most);
  return Array.from({ length: Math.ceil(most / step) + 1 }, (_, n) => Number((n * step).toPrecision(2)));
}

function costPlot(series, where) {
  const priced = series.filter(({ scores }) => scores.cost_per_task !== null);
  const most = Math.max(...priced.map(({ scores }) => scores.cost_per_task));
  if (!(most > 0)) return null;
  const amounts = costTicks(most);
  const x = (cost) => plotX(cost / amounts.at(-1));
  const mark = ({ name, n, scores: { estimates, cost_per_task: cost } }) => {
    const score = estimates["pass^1"];
    return svg(
      "g",
      { class: `priced ${colourOf(n)}` },
      svg("line", { x1: x(cost), x2: x(cost), y1: plotY(score.low), y2: plotY(score.high) }),
      point(n, x(cost), plotY(score.value), `${name}: pass^1 ${withInterval(score)}, ${dollars(cost)} per task`),
    );
  };
  const keys = series.map((each) => [seriesKey(each), !priced.includes(each) && " (cost unknown)"]);
  const ticks = amounts.map((cost) => [x(cost), `$${cost}`]);
  return figure(`pass^1 against cost per task, ${where}`, ticks, priced.map(mark), keys);
}

/** Both plots of several agents. An agent with episodes that have no verdict has no score to plot. */
function agentPlots(series, where) {
  const scored = series.filter(({ scores }) => !scores.bounds && highestK(scores) > 0);
  const plots = present([reliabilityPlot(scored, where), costPlot(scored, where)]);
  const unscored = series.filter((each) => !scored.includes(each)).map(({ name }) => name).join(", ");
  const leftOut = unscored && h("p.muted.small", `Not plotted, for want of a score: ${unscored}.`);
  return plots.length > 0 && h("section.card.plots", h("div.panels", plots), leftOut);
}
