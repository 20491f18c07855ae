// Draws the page from its address. The scripts are joined into one module, with this one last.

const drawn = { group: null, list: null, matching: [], conversation: null, episode: null };
let latestView;

/** Each part is drawn again only when its share of the address has changed, so scrolling and selections are kept. */
async function drawPage() {
  const view = (latestView = readAddress());
  const group = groups.find(({ name }) => name === view.group) ?? groups[0];
  const episode = group.byKey.get(view.open);
  const list = JSON.stringify([group.name, ...Object.keys(NO_FILTERS).map((name) => view[name])]);
  const conversation = JSON.stringify([group.name, view.open, view.beside]);
  const [newList, newConversation] = [list !== drawn.list, conversation !== drawn.conversation];
  document.documentElement.style.colorScheme = ["light", "dark"].includes(view.theme) ? view.theme : "";
  drawFilters(group, view);

  document.body.ariaBusy = true;
  const matching = newList ? await matchingEpisodes(group, view) : drawn.matching;
  const drawDrawer = episode ? newConversation && (await prepareDrawer(episode, group.byKey.get(view.beside))) : hideDrawer;
  if (view !== latestView) return;
  document.body.ariaBusy = false;

  const focused = document.activeElement;
  const wasInDrawer = byId("drawer").contains(focused);
  if (group !== drawn.group) drawOverview(group);
  if (newList) drawGrid(group, matching, view);
  if (drawDrawer) drawDrawer();
  if (episode) drawSteps(episode, matching);
  const button = markInGrid(episode);
  if (newConversation) button?.scrollIntoView({ block: "nearest" });
  if (episode && newConversation) focusOn(wasInDrawer && focused.id, "conversation");
  else if (!episode && drawn.episode) focusOn(`cell ${drawn.episode.key}`, "tasks");
  else if (!focused.isConnected) focusOn(focused.id);
  Object.assign(drawn, { group, list, matching, conversation, episode });
}

/** Focuses the first of these that the page has. An element that was drawn again is found by its id. */
function focusOn(...ids) {
  present(present(ids).map(byId))[0]?.focus();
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
