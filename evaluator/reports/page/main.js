// Draws the page. The scripts are joined into one module, with this one last.

document.title = `${runs.map((run) => run.name).join(" and ")}: tau-mcp report`;
drawOverview();
setUpFilters();
drawGrid();

byId("theme").addEventListener("click", () => {
  const { style } = document.documentElement;
  const dark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = dark ? "light" : "dark";
});

document.addEventListener("keydown", (event) => {
  if (!opened || event.altKey || event.metaKey || event.target.matches("input, select")) return;
  const actions = { Escape: closeDrawer, ArrowLeft: () => step(-1), ArrowRight: () => step(1) };
  actions[event.key]?.();
});
