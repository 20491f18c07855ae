// The panel that opens on a click: the task, and its conversation in one run or in two side by side.

let opened = null;

function cell(episode, onclick) {
  const { mark, label } = OUTCOMES[episode.outcome];
  const title = `Task ${episode.task_id}, trial ${episode.trial}: ${label}`;
  return h(`button.cell.${episode.outcome}`, { onclick, title, "aria-label": title }, mark);
}

function taskDetails(task) {
  const { persona, instructions } = task.user_scenario;
  const scenario = typeof instructions === "string" ? { instructions } : instructions;
  const { actions, communicate_info, nl_assertions } = task.evaluation_criteria ?? {};
  const expected = ({ requestor, name, arguments: args }) => [requestor === "user" && "user: ", callText(name, args)];
  return h(
    "details.task",
    h("summary", h("b", "The task "), scenario.reason_for_call ?? instructions),
    definitions([
      ["purpose", task.description?.purpose],
      ["persona", persona],
      ...Object.entries(scenario).map(([name, text]) => [words(name), name !== "domain" && text]),
      ["expected calls", actions?.map((action) => h("div", expected(action)))],
      ["must say", communicate_info?.join("; ")],
      ["judged on", nl_assertions?.join("\n")],
    ]),
  );
}

/** The episode and, where there are more runs, its match in the first run or else the second. */
function withCounterpart(episode) {
  const others = episode.row.trials[episode.run.n === 0 ? 1 : 0] ?? [];
  const other = others.find(({ trial }) => trial === episode.trial) ?? others[0];
  return present([episode, other]).sort((a, b) => a.run.n - b.run.n);
}

async function column(episode, shown, focus) {
  const trials = episode.row.trials[episode.run.n].map((trial) => {
    const swapped = shown.map((other) => (other === episode ? trial : other));
    const button = cell(trial, () => openDrawer(focus === episode ? trial : focus, swapped));
    return fill(button, { "aria-current": trial === episode }, []);
  });
  const name = runs.length > 1 ? [runName(episode.run), ", trial "] : "Trial ";
  const body = await transcript(episode).catch((error) => h("p.bad", `This cannot be shown: ${error.message}`));
  return h("article", h("header", h("b", name, episode.trial), h("div.cells", trials)), body);
}

async function openDrawer(episode, shown = withCounterpart(episode)) {
  const request = (opened = { episode });
  const [task, ...columns] = await Promise.all([
    unpack(episode.row.place).catch(() => null),
    ...shown.map((each) => column(each, shown, episode)),
  ]);
  if (opened !== request) return;
  const button = (text, title, onclick) => h("button", { title, "aria-label": title, onclick }, text);
  const drawer = byId("drawer");
  drawer.replaceChildren(
    h(
      "header",
      h("h2", "Task ", breakable(episode.task_id), episode.row.tags.map((tag) => h("span.badge", words(tag)))),
      button("←", "Previous", () => step(-1)),
      button("→", "Next", () => step(1)),
      button("Close", "Close", closeDrawer),
    ),
    ...present([task && taskDetails(task), h("div.columns", columns)]),
  );
  document.body.dataset.open = columns.length;
  drawer.hidden = false;
  drawer.scrollTop = 0;
  drawer.focus();
  markInGrid(episode);
  episode.button?.scrollIntoView({ block: "nearest" });
}

function closeDrawer() {
  const button = opened?.episode.button;
  opened = null;
  byId("drawer").hidden = true;
  delete document.body.dataset.open;
  markInGrid(null);
  button?.focus();
}

/** To the next or previous episode that the filters let through. */
function step(by) {
  const next = matching[matching.indexOf(opened.episode) + by];
  if (next) openDrawer(next);
}
