// The controls above the grid, and the episodes that they let through.

const marked = (mark, episode) => episode.run.marked[mark].has(episode.task_id);
const OUTCOME_FILTERS = new Map([
  ["failed", (episode) => episode.reward === 0],
  ["passed", (episode) => episode.reward === 1],
  ["errors", (episode) => episode.reward === null],
  ["strict differs", (episode) => episode.reward !== episode.strict],
  ["conduct warning", (episode) => episode.conduct.length > 0],
  ["user fault", (episode) => episode.simulator_faults.length > 0],
  ["flaky", (episode) => marked("flaky", episode)],
  ["fixed", (episode) => marked("fixed", episode) && episode.reward === 1],
  ["broken", (episode) => marked("broken", episode) && episode.reward === 0],
]);
const MENUS = ["run", "outcome", "cause", "tag"];

async function matchingEpisodes(group, { run, outcome, cause, tag, search }) {
  const found = await searchFor(search, group);
  return group.episodes.filter(
    (episode) =>
      (!run || episode.run.letter === run) &&
      (!outcome || OUTCOME_FILTERS.get(outcome)?.(episode)) &&
      (!cause || episode.cause === cause) &&
      (!tag || episode.row.tags.includes(tag)) &&
      found(episode),
  );
}

/** For each menu, its choices with their labels. */
function choicesOf(group) {
  const labelled = (names) => [...new Set(names)].map((name) => [name, words(name)]);
  const outcomes = [...OUTCOME_FILTERS].filter(([, test]) => group.episodes.some(test));
  return {
    run: group.compares ? group.runs.map((run) => [run.letter, `${run.letter}: ${run.name}`]) : [],
    outcome: labelled(outcomes.map(([name]) => name)),
    cause: labelled(group.runs.flatMap((run) => Object.keys(run.causes))),
    tag: labelled(group.rows.flatMap((row) => row.tags).sort()),
  };
}

/** A choice that the address names is offered even if nothing matches it, so that it can be seen and undone. */
function drawFilters(group, view) {
  group.choices ??= choicesOf(group);
  for (const id of MENUS) {
    const choices = new Map(group.choices[id]);
    if (view[id] && !choices.has(view[id])) choices.set(view[id], words(view[id]));
    redraw(id, [["", `All ${id}s`], ...choices].map(([value, label]) => h("option", { value }, label)));
    Object.assign(byId(id), { value: view[id], hidden: !choices.size });
  }
  if (byId("search").value !== view.search) byId("search").value = view.search;
}

/** Replaces the filters, and takes the reader to the list. */
function showTasks(filters) {
  go({ ...NO_FILTERS, ...CLOSED, ...filters });
  byId("tasks").focus({ preventScroll: true });
  byId("tasks").scrollIntoView();
}

/** Typing a search adds one step to the history, however many keys it takes. */
function listenToFilters() {
  byId("filters").addEventListener("input", ({ target: { id, value } }) =>
    go({ [id]: value, rows: "" }, { replace: id === "search" && Boolean(value && readAddress().search) }),
  );
}
