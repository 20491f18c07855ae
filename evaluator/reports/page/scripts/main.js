// Draws the page from its address. The scripts are joined into one module, with this one last.

const drawn = { group: null, list: null, matching: [], conversation: null, episode: null };
let latestView;

/** Each part is drawn again only when its share of the address has changed, so scrolling and selections are kept. */
async function drawPage() {
  const view = (latestView = readAddress());
  const group = groups.find(({ name }) => name === view.group) ?? groups[0];
  const [episode, beside] = [view.open, view.beside].map((key) => group.byKey.get(key));
  const shareOf = (fields) => JSON.stringify([group.name, ...Object.keys(fields).map((name) => view[name])]);
  const [list, conversation] = [shareOf(NO_FILTERS), shareOf(CLOSED)];
  document.documentElement.style.colorScheme = ["light", "dark"].includes(view.theme) ? view.theme : "";
  drawFilters(group, view);

  document.body.ariaBusy = true;
  const matching = list === drawn.list ? drawn.matching : await matchingEpisodes(group, view);
  const drawDrawer = episode && conversation !== drawn.conversation && (await prepareDrawer(episode, beside));
  if (view !== latestView) return;
  document.body.ariaBusy = false;

  const focused = document.activeElement;
  const inDrawer = byId("drawer").contains(focused);
  if (group !== drawn.group) drawOverview(group);
  if (list !== drawn.list) drawGrid(group, matching, view);
  const cellInGrid = markInGrid(episode);
  if (episode) drawSteps(episode, matching);
  if (drawDrawer) {
    drawDrawer();
    cellInGrid?.scrollIntoView({ block: "nearest" });
    focusOn(inDrawer && focused.id, "conversation");
  } else if (drawn.episode && !episode) {
    hideDrawer();
    focusOn(inDrawer ? `cell ${drawn.episode.key}` : focused.id, "tasks");
  } else if (!focused.isConnected) {
    focusOn(focused.id);
  }
  Object.assign(drawn, { group, list, matching, conversation, episode });
}

/** Focuses the first of these that the page has. An element that was drawn again is found by its id. */
function focusOn(...ids) {
  present(ids).map(byId).find(Boolean)?.focus();
}

function switchTheme() {
  const dark = matchMedia("(prefers-color-scheme: dark)").matches;
  const shown = document.documentElement.style.colorScheme || (dark ? "dark" : "light");
  go({ theme: shown === "dark" ? "light" : "dark" });
}

const subject = runs.length > 3 ? counted(runs.length, "run") : runs.map((run) => run.name).join(" and ");
document.title = `${subject}: tau-mcp report`;
drawGlossary();
drawStandings();
listenToFilters();
listenToDrawer();
byId("theme").addEventListener("click", switchTheme);
byId("explain").addEventListener("click", () => byId("glossary").showModal());
addEventListener("popstate", drawPage);
await drawPage();
if (!drawn.episode && Object.keys(NO_FILTERS).some((name) => latestView[name])) byId("tasks").scrollIntoView();
