// The task-by-trial grid and its filters.

const PAGE_ROWS = 250;
const OUTCOME_FILTERS = {
  failed: (episode) => episode.reward === 0,
  passed: (episode) => episode.reward === 1,
  errors: (episode) => episode.reward === null,
  "strict differs": (episode) => episode.reward !== episode.strict,
  "conduct warning": (episode) => episode.conduct.length > 0,
  "user fault": (episode) => episode.simulator_faults.length > 0,
  flaky: (episode) => episode.row.marks.has("flaky"),
  fixed: (episode) => episode.row.marks.has("fixed"),
  broken: (episode) => episode.row.marks.has("broken"),
};

const episodes = rows.flatMap((row) => row.trials.flat());
let matching = episodes;

function setUpFilters() {
  const offer = (id, all, names) => {
    byId(id).append(h("option", { value: "" }, all), ...names.map((name) => h("option", { value: name }, words(name))));
    byId(id).hidden = !names.length;
  };
  offer("outcome", "All outcomes", Object.keys(OUTCOME_FILTERS).filter((name) => episodes.some(OUTCOME_FILTERS[name])));
  offer("cause", "All causes", [...new Set(runs.flatMap((run) => Object.keys(run.causes)))]);
  offer("tag", "All tags", [...new Set(rows.flatMap((row) => row.tags))].sort());
  byId("filters").addEventListener("input", () => drawGrid());
  const seen = new Set(episodes.map((episode) => episode.outcome));
  for (const [name, { mark, label }] of Object.entries(OUTCOMES)) {
    if (seen.has(name)) byId("legend").append(h("span", h(`i.cell.${name}`, mark), label));
  }
}

function filterBy(id, value) {
  for (const control of byId("filters").children) control.value = control.id === id ? value : "";
  drawGrid();
  byId("count").scrollIntoView();
}

function currentFilter() {
  const [outcome, cause, tag, search] = ["outcome", "cause", "tag", "search"].map((id) => byId(id).value);
  const text = ({ task_id, explanation, reason }) => [task_id, explanation, reason].join(" ").toLowerCase();
  return (episode) =>
    (!outcome || OUTCOME_FILTERS[outcome](episode)) &&
    (!cause || episode.cause === cause) &&
    (!tag || episode.row.tags.includes(tag)) &&
    (!search || text(episode).includes(search.toLowerCase()));
}

function gridRow(row, matches) {
  const candidates = row.trials.toReversed().flat().filter(matches);
  const worst = candidates.find((episode) => episode.reward !== 1) ?? candidates.find((episode) => !episode.strict);
  const trialCell = (episode) => {
    episode.button = cell(episode, () => openDrawer(episode));
    episode.button.classList.toggle("faded", !matches(episode));
    return episode.button;
  };
  const why = worst?.explanation ?? worst?.reason ?? worst?.disagreement[0];
  return h(
    "tr",
    h("th", { scope: "row", title: row.id }, h("div", breakable(row.id))),
    row.trials.map((trials) => h("td", h("div.cells", trials.map(trialCell)))),
    h(
      "td.why",
      { onclick: () => openDrawer(worst ?? candidates[0]), title: why },
      [...row.marks].map((mark) => h(`span.badge.${mark}`, mark)),
      worst?.cause && h("span.badge.cause", words(worst.cause)),
      why,
    ),
  );
}

function drawGrid(most = PAGE_ROWS) {
  const matches = currentFilter();
  matching = episodes.filter(matches);
  const found = [...new Set(matching.map((episode) => episode.row))];
  const heads = runs.map((run) => h("th", { title: run.name }, runs.length > 1 ? run.letter : "trials"));
  byId("grid").replaceChildren(
    h("thead", h("tr", h("th", "task"), heads, h("th", "what went wrong"))),
    h("tbody", found.slice(0, most).map((row) => gridRow(row, matches))),
  );
  byId("count").textContent = `${found.length.toLocaleString("en")} of ${rows.length.toLocaleString("en")}`;
  byId("more").hidden = found.length <= most;
  byId("more").onclick = () => drawGrid(most * 2);
  markInGrid(opened?.episode);
}

function markInGrid(episode) {
  byId("grid").querySelector("[aria-current]")?.removeAttribute("aria-current");
  episode?.button?.setAttribute("aria-current", "true");
}
