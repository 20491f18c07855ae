// The panel that opens on a click: the task, and its conversation in one run or in two side by side.

/** A run's name and trials stay in place, while its conversation scrolls beneath them. */
async function column(episode, opened, other) {
  const { run, row } = episode;
  const choose = (trial) => go({ open: trial.key, beside: other?.key });
  const trials = trialsOf(row, run).map((trial) =>
    cell(trial, { id: `trial ${trial.key}`, "aria-current": trial === episode, onclick: () => choose(trial) }),
  );
  const swap = () => go({ open: other.key, beside: episode.key });
  const body = await transcript(episode).catch((error) => h("p.bad", `This cannot be shown: ${error.message}`));
  return h(
    `article.${opened ? "opened" : "beside"}`,
    h(
      "header",
      h("b", run.group.compares ? [runName(run), ", trial "] : "Trial ", episode.trial),
      h("div.cells", trials),
      other && h("button.swap", { id: opened && "swap", onclick: swap }, `Show ${other.run.letter}`),
    ),
    h("div.conversation", { id: opened && "conversation", tabindex: 0 }, body),
  );
}

/** Unpacks what the drawer needs, and returns the function that draws it. */
async function prepareDrawer(episode, chosen) {
  const other = chosen?.row === episode.row && chosen.run !== episode.run ? chosen : counterpart(episode);
  const [task, ...columns] = await Promise.all([
    unpack(episode.row.place).catch(() => null),
    column(episode, true, other),
    other && column(other, false, episode),
  ]);
  if (other?.run.n < episode.run.n) columns.reverse();
  return () => {
    const tags = episode.row.tags.map((tag) => h("span.badge", words(tag)));
    redraw("task-name", "Task ", breakable(episode.task_id), tags);
    redraw("task", task && taskDetails(task));
    redraw("columns", columns);
    document.body.dataset.open = present(columns).length;
    byId("drawer").hidden = false;
  };
}

function hideDrawer() {
  byId("drawer").hidden = true;
  delete document.body.dataset.open;
}

/** At either end a button stays focusable, so that the keyboard does not lose its place. */
function drawSteps(episode, matching) {
  const { position, ...stops } = stopsAround(episode, matching);
  redraw("position", position);
  for (const [id, stop] of Object.entries(stops)) {
    byId(id).setAttribute("aria-disabled", !stop);
    byId(id).onclick = () => stop && openEpisode(stop);
  }
}

/** Keys that are pressed with Shift or another modifier belong to the browser, as for selecting text. */
function listenToDrawer() {
  const buttons = { Escape: "close", ArrowLeft: "previous", ArrowRight: "next" };
  byId("close").addEventListener("click", () => go(CLOSED));
  document.addEventListener("keydown", (event) => {
    const modified = event.shiftKey || event.ctrlKey || event.altKey || event.metaKey;
    const elsewhere = byId("drawer").hidden || byId("glossary").open || event.target.matches("input, select");
    if (event.key in buttons && !modified && !elsewhere) byId(buttons[event.key]).click();
  });
}
