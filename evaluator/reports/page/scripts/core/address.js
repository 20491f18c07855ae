// All that the reader chose stands in the address, after the #. Controls only change the address, and the page is drawn
// from it. That is why reloading, Back, Forward and a copied address all show the same view.

const NO_FILTERS = { run: "", outcome: "", cause: "", tag: "", search: "", rows: "" };
const CLOSED = { open: "", beside: "" };

function readAddress() {
  const given = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  return { group: "", ...NO_FILTERS, ...CLOSED, theme: "", ...given };
}

/** With `replace`, the change adds no step to the history. */
function go(changes, { replace = false } = {}) {
  const chosen = Object.entries({ ...readAddress(), ...changes }).filter(([, value]) => value);
  const hash = `#${new URLSearchParams(chosen)}`;
  if (hash === (location.hash || "#")) return;
  history[replace ? "replaceState" : "pushState"](null, "", hash);
  dispatchEvent(new PopStateEvent("popstate"));
}
