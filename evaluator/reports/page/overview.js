// The cards at the top: each run's scores, causes and curve, and how it compares with the first run.

const DRAWN_FACTS = /^(causes|pass\^)/;

function runName(run) {
  return [runs.length > 1 && h("span.letter", run.letter), run.name];
}

/** A range on a scale from 0 to 100%, with a dot at the score if there is one. */
function meter(label, { value, low, high }, floor) {
  const at = (share) => ({ left: percent(share) });
  const known = value !== undefined;
  return h(
    "div.meter",
    h("span.muted", label),
    h("strong", known ? percent(value) : `${percent(low)} to ${percent(high)}`),
    h(
      "div.track",
      h("i.range", { style: { ...at(low), width: percent(high - low) } }),
      floor > 0 && h("i.tick", { style: at(floor), title: `Doing nothing scores ${percent(floor)}` }),
      known && h("i.dot", { style: at(value) }),
    ),
    h("span.muted.small", known ? `${percent(low)} to ${percent(high)}` : "if the rest fail, or pass"),
  );
}

function meters({ bounds, crash, estimates, floor, pass_hat_k }) {
  if (crash) return [];
  if (bounds) return meter("bounds", { low: bounds[0], high: bounds[1] }, floor?.reward);
  const names = new Set(["pass^1", "strict", `pass^${Object.keys(pass_hat_k).length}`]);
  return [...names].map((name) => meter(name, estimates[name], name === "strict" ? floor?.strict : floor?.reward));
}

function causeBars(run) {
  const causes = Object.entries(run.causes);
  if (!causes.length) return h("p.muted", "No graded episode failed.");
  return causes.map(([cause, count]) =>
    h(
      "button.cause",
      { onclick: () => filterBy("cause", cause), title: "Show these episodes" },
      h("span", words(cause)),
      h("span", h("i", { style: { width: percent(count / causes[0][1]) } })),
      h("b", count.toLocaleString("en")),
    ),
  );
}

function runCard(run) {
  const first = run.recorded?.warnings ?? [];
  const hasCurve = !run.bounds && Object.keys(run.pass_hat_k).length > 1;
  return h(
    "section.card.summary",
    h("header", h("h2", runName(run)), h("p.muted.small", run.title)),
    notes(first),
    h("p.headline", run.headline),
    h(
      "div.panels",
      h("div", h("div.meters", meters(run)), h("h3", "Causes, by either verdict"), causeBars(run)),
      hasCurve && h("div", h("h3", "Reliability over k trials"), curve(run)),
      h("div", definitions(Object.entries(run.facts).filter(([label]) => !DRAWN_FACTS.test(label)))),
    ),
    notes(run.caveats.filter((text) => !first.includes(text))),
  );
}

function comparisonCard(run) {
  const { headline, verdict, facts, warnings, fixed, broken } = run.comparison;
  const link = (mark, ids) =>
    ids.length > 0 && h("button", { onclick: () => filterBy("outcome", mark) }, `Show the ${mark} tasks`);
  return h(
    "section.card.comparison",
    runs.length > 2 && h("p.muted.small", `Here B is ${run.name}, and A is ${runs[0].name}.`),
    h(`p.headline.${verdict ?? ""}`, headline),
    definitions(Object.entries(facts)),
    h("div.buttons", link("fixed", fixed), link("broken", broken)),
    notes(warnings),
  );
}

function notes(texts) {
  return texts.length > 0 && h("ul.notes", texts.map((text) => h("li", text)));
}

function drawOverview() {
  byId("overview").append(...runs.slice(1).map(comparisonCard), h("div.runs", runs.map(runCard)));
}
