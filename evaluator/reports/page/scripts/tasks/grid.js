// The grid of tasks and their trials.

const PAGE_ROWS = 250;

const openEpisode = (episode) => go({ open: episode.key, beside: "" });

function cell(episode, attributes) {
  const { mark, label } = OUTCOMES[episode.outcome];
  const whose = episode.run.group.compares ? ` in run ${episode.run.letter}` : "";
  const title = `Task ${episode.task_id}, trial ${episode.trial}: ${label}${whose}`;
  return h(`button.cell.${episode.outcome}`, { title, "aria-label": title, ...attributes }, mark);
}

/** A line for each run in which the task was marked or went wrong. */
function findings(matching) {
  const { row, run: { group } } = matching[0];
  return group.runs.map((run) => {
    const worst = worstOf(matching.filter((episode) => episode.run === run));
    if (!worst) return null;
    const marks = Object.keys(run.marked).filter((mark) => run.marked[mark].has(row.id));
    const why = worst.explanation ?? worst.reason ?? worst.disagreement[0];
    return (
      (why || marks.length > 0) &&
      h(
        "div",
        { onclick: () => openEpisode(worst), title: why },
        letter(run),
        marks.map((mark) => h(`span.badge.${mark}`, { title: TERMS[mark] }, mark)),
        worst.cause && causeBadge(worst.cause),
        why,
      )
    );
  });
}

function gridRow(group, row, matching) {
  const trialCell = (episode) => {
    const button = cell(episode, { id: `cell ${episode.key}`, onclick: () => openEpisode(episode) });
    button.classList.toggle("faded", !matching.includes(episode));
    return button;
  };
  return h(
    "tr",
    h("th", { scope: "row", title: row.id }, h("div", breakable(row.id))),
    group.runs.map((run) => h("td", h("div.cells", trialsOf(row, run).map(trialCell)))),
    h("td.why", findings(matching)),
  );
}

function drawGrid(group, matching, view) {
  const [found, most] = [[...byRow(matching)], Number(view.rows) || PAGE_ROWS];
  const heads = group.runs.map((run) => h("th", { title: run.name }, letter(run) || "trials"));
  const seen = new Set(group.episodes.map((episode) => episode.outcome));
  const keys = Object.entries(OUTCOMES).filter(([name]) => seen.has(name));
  const tasks = `${found.length.toLocaleString("en")} of ${counted(group.rows.length, "task")}`;
  redraw("count", `${counted(matching.length, "episode")} in ${tasks}`);
  redraw("legend", keys.map(([name, { mark, label }]) => h("span", h(`i.cell.${name}`, mark), label)));
  redraw(
    "grid",
    h("thead", h("tr", h("th", "task"), heads, h("th", "what went wrong"))),
    h("tbody", found.slice(0, most).map(([row, episodes]) => gridRow(group, row, episodes))),
  );
  byId("more").hidden = found.length <= most;
  byId("more").onclick = () => go({ rows: most * 2 }, { replace: true });
}

/** Marks the cell of the episode that is open, and returns it if the grid shows it. */
function markInGrid(episode) {
  const button = episode && byId(`cell ${episode.key}`);
  byId("grid").querySelector("[aria-current]")?.removeAttribute("aria-current");
  button?.setAttribute("aria-current", "true");
  return button;
}
