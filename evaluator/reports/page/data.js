// The data inside the page: an index for each run, and shelves of compressed lines that are unpacked on demand.

/** For each key, the places of its lines. A results file may use one id twice. */
function shelf(name) {
  const places = new Map();
  for (const chunk of document.getElementsByClassName(name)) {
    JSON.parse(chunk.dataset.keys).forEach((key, line) => pushTo(places, key, { chunk, line }));
  }
  return places;
}

function pushTo(map, key, value) {
  if (!map.has(key)) map.set(key, []);
  map.get(key).push(value);
}

async function unpack(place) {
  if (!place) return null;
  const bytes = Uint8Array.from(atob(place.chunk.textContent), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return parseExactly((await new Response(stream).text()).split("\n")[place.line]);
}

/** Numbers keep their spelling where the browser can do that, since `2` against `2.0` can decide a verdict. */
function parseExactly(text) {
  const respelt = (value, source) => typeof value === "number" && source && source !== String(value);
  return JSON.parse(text, (_, value, context) => (respelt(value, context?.source) ? JSON.rawJSON(context.source) : value));
}

function outcomeOf({ reward, strict }) {
  if (reward === null) return "error";
  return (reward ? "pass" : "fail") + (reward === strict ? "" : "-disputed");
}

const OUTCOMES = {
  pass: { mark: "✓", label: "passed" },
  fail: { mark: "✕", label: "failed" },
  "pass-disputed": { mark: "✓", label: "passed, but fails strict" },
  "fail-disputed": { mark: "✕", label: "failed, but passes strict" },
  error: { mark: "!", label: "error" },
};

const runs = [...document.querySelectorAll("script.run")].map((script, n) => ({
  ...JSON.parse(script.textContent),
  n,
  letter: n < 26 ? String.fromCharCode(65 + n) : String(n + 1),
}));

/** A row for each task, those that always passed last. Runs share a row only where the task's content is the same. */
function taskRows() {
  const rows = new Map();
  for (const run of runs) {
    const [conversations, tasks, byTask] = [shelf(`episodes-${run.n}`), shelf(`tasks-${run.n}`), new Map()];
    for (const task of run.tasks) {
      const key = [run.suite.data_hash, task.hash, task.id].join();
      if (!rows.has(key)) rows.set(key, { ...task, trials: runs.map(() => []), marks: new Set() });
      const row = rows.get(key);
      row.place ??= tasks.get(task.id)?.[0];
      byTask.set(task.id, row);
    }
    for (const episode of run.episodes) {
      const row = byTask.get(episode.task_id);
      const place = conversations.get(episode.id)?.shift();
      row.trials[run.n].push(Object.assign(episode, { run, row, place, outcome: outcomeOf(episode) }));
    }
    const marked = { flaky: run.flaky, fixed: run.comparison?.fixed, broken: run.comparison?.broken };
    for (const [mark, ids] of Object.entries(marked)) ids?.forEach((id) => byTask.get(id).marks.add(mark));
  }
  for (const row of rows.values()) row.trials.forEach((trials) => trials.sort((a, b) => a.trial - b.trial));
  const clean = (row) => row.trials.flat().every((episode) => episode.outcome === "pass");
  return [...rows.values()].sort((a, b) => clean(a) - clean(b));
}

const rows = taskRows();
