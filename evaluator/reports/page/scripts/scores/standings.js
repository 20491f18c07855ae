// The table of agents by domains, with each agent's mean over the domains.

const { table } = layout;
const hasScore = (row) => Boolean(row.bounds) || highestK(row) > 0;
const hasMeans = groups.length > 1 && table.rows.some(hasScore);

function scoreLines(scores) {
  const { bounds, estimates } = scores;
  if (bounds) return [h("strong", `${percent(bounds[0])} to ${percent(bounds[1])}`), h("div.muted", term("bounds"))];
  const { value, low, high } = estimates["pass^1"];
  const highest = `pass^${highestK(scores)}`;
  const other = (name) =>
    h("div", { title: withInterval(estimates[name]) }, h("span.muted", `${name} `), percent(estimates[name].value));
  return [
    h("strong", percent(value)),
    h("span.muted", ` ${percent(low)} to ${percent(high)}`),
    track(estimates["pass^1"]),
    h("div.others", highest !== "pass^1" && other(highest), other("strict")),
  ];
}

function expenseLines({ cost_per_task, cost_per_pass, latency, median_latency }) {
  const costs = [[cost_per_task, "task"], [cost_per_pass, "pass"]].filter(([cost]) => typeof cost === "number");
  return [
    h("div.muted", costs.map(([cost, unit]) => `${dollars(cost)}/${unit}`).join(", ") || "cost unknown"),
    latency && h("div.muted", `turn ${duration(latency.median)}, p95 ${duration(latency.p95)}`),
    median_latency > 0 && h("div.muted", `turn ${duration(median_latency)}`),
  ];
}

function standingsRow(row, n) {
  const runCell = (suite) => {
    const run = row.cells[suite] && runNamed(row.cells[suite].run);
    if (!run) return h("td.muted", "not run");
    return h("td", run.crash ? h("span.bad", "every episode crashed") : [scoreLines(run), expenseLines(run)]);
  };
  const selfCheck = row.self_check && h("div.muted", "a self-check, not a score");
  return h(
    "tr",
    h("th", { scope: "row" }, seriesKey({ name: breakable(row.agent), n }), selfCheck),
    hasMeans && h("td.mean", hasScore(row) ? [scoreLines(row), expenseLines(row)] : h("span.muted", "lacks a domain")),
    table.suites.map(runCell),
  );
}

function suiteHead(group) {
  const show = () => {
    showGroup(group);
    byId("overview").focus({ preventScroll: true });
    byId(groups.length > 1 ? "groups" : "overview").scrollIntoView();
  };
  return h("th", { scope: "col" }, h("button.link", { onclick: show, title: "Show these runs" }, group.name));
}

/** One or two runs on a single domain need no table, since their cards say it all. */
function drawStandings() {
  if (groups.length === 1 && runs.length <= 2) return;
  const head = h("tr", h("th", "agent"), hasMeans && h("th.mean", "mean over the domains"), groups.map(suiteHead));
  const means = table.rows.map((row, n) => ({ name: row.agent, n, scores: row }));
  redraw(
    "standings",
    h(
      "section.card",
      h("h2", "Agents by domains ", h("span.muted.small", term("pass^1"), " with its 95% ", term("interval"))),
      h("div.scroll", h("table", h("thead", head), h("tbody", table.rows.map(standingsRow)))),
      notes(table.warnings),
    ),
    hasMeans && agentPlots(means, "mean over the domains"),
  );
}

/** An agent keeps its colour and shape in every plot. */
function groupPlots(group) {
  const series = table.rows.map((row, n) => ({ name: row.agent, n, scores: runNamed(row.cells[group.name]?.run) }));
  return agentPlots(series.filter(({ scores }) => scores), `on ${group.name}`);
}
