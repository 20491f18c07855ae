// The cards of one group: each run's scores, causes and curve, and how it compares with the group's first run.

function letter(run) {
  return run.group.compares && h("span.letter", { title: run.name }, run.letter);
}

function runName(run) {
  return [letter(run), run.name];
}

/** A range on a scale from 0 to 100%, with a dot at the score if there is one. */
function track({ value, low, high }, floor) {
  const at = (share) => ({ left: percent(share) });
  return h(
    "div.track",
    h("i.range", { style: { ...at(low), width: percent(high - low) } }),
    floor > 0 && h("i.tick", { style: at(floor), title: `Doing nothing scores ${percent(floor)}` }),
    value !== undefined && h("i.dot", { style: at(value) }),
  );
}

function meter(label, estimate, floor) {
  const [known, range] = ["value" in estimate, `${percent(estimate.low)} to ${percent(estimate.high)}`];
  return h(
    "div.meter",
    h("span.muted", term(label)),
    h("strong", known ? percent(estimate.value) : range),
    track(estimate, floor),
    h("span.muted.small", known ? range : "if the rest fail, or pass"),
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
      { onclick: () => showTasks({ cause, run: run.group.compares && run.letter }), title: CAUSES[cause] },
      h("span", words(cause)),
      h("span", h("i", { style: { width: percent(count / causes[0][1]) } })),
      h("span.count", counted(count, "episode")),
    ),
  );
}

const COUNTS_OF_EPISODES = { conduct: "conduct", "user faults": "user fault" };

function withTerm([label, text]) {
  const kind = COUNTS_OF_EPISODES[label];
  return kind ? [term(kind, label), [text, h("span.muted", " (in episodes)")]] : [term(label), text];
}

function runCard(run) {
  const first = run.recorded?.warnings ?? [];
  const facts = Object.entries(run.facts).filter(([label]) => label !== "causes");
  return h(
    "section.card.summary",
    h("header", h("h2", runName(run)), h("p.muted.small", run.title)),
    notes(first),
    h("p.headline", run.headline),
    h(
      "div.panels",
      h("div", h("div.meters", meters(run)), h("h3", "Causes, by ", term("either verdict")), causeBars(run)),
      !run.group.compares && runPlot(run),
      h("div", definitions(facts.map(withTerm))),
    ),
    notes(run.caveats.filter((text) => !first.includes(text))),
  );
}

function comparisonCard(run) {
  const { headline, verdict, regressed, facts, warnings, fixed, broken } = run.comparison;
  const link = (outcome, ids) => {
    const show = () => showTasks({ outcome, run: run.letter });
    return ids.length > 0 && h("button", { onclick: show }, "Show ", counted(ids.length, `${outcome} task`));
  };
  return h(
    "section.card.comparison",
    h("h2", runName(run), h("span.muted", " against "), runName(run.group.runs[0])),
    h(`p.headline.${regressed ? "worse" : (verdict ?? "")}`, headline),
    definitions(Object.entries(facts).map(withTerm)),
    h("div.buttons", link("fixed", fixed), link("broken", broken)),
    notes(warnings),
  );
}

const showGroup = (group) => go({ ...NO_FILTERS, ...CLOSED, group: group.name });

function groupTab(group, shown) {
  const attributes = { id: `group ${group.name}`, "aria-current": group === shown, onclick: () => showGroup(group) };
  return h("button", attributes, group.name);
}

function drawOverview(group) {
  redraw("groups", groups.length > 1 && groups.map((each) => groupTab(each, group)));
  redraw(
    "overview",
    h("div.cards", group.runs.slice(1).map(comparisonCard)),
    h("div.cards", group.runs.map(runCard)),
    group.compares && groupPlots(group),
  );
}
