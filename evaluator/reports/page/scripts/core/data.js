// The runs in the page. A group holds those that can be compared, such as all on retail, and has a row for each task.

const layout = JSON.parse(document.querySelector("script.layout").textContent);
const runs = [...document.querySelectorAll("script.run")].map((script) => JSON.parse(script.textContent));
const runNamed = (name) => runs.find((run) => run.name === name);

function outcomeOf({ reward, strict }) {
  if (reward === null) return "error";
  return (reward ? "pass" : "fail") + (reward === strict ? "" : "-disputed");
}

/** Runs share a row only where the task's content is the same. Tasks that always passed come last. */
function taskRows(members) {
  const rows = new Map();
  for (const run of members) {
    const [conversations, tasks, byTask] = [shelf(`episodes-${run.n}`), shelf(`tasks-${run.n}`), new Map()];
    for (const task of run.tasks) {
      const key = [task.hash, task.id].join();
      if (!rows.has(key)) rows.set(key, { ...task, episodes: [] });
      const row = rows.get(key);
      row.place ??= tasks.get(task.id)?.[0];
      byTask.set(task.id, row);
    }
    for (const episode of run.episodes) {
      const row = byTask.get(episode.task_id);
      const place = conversations.get(episode.id)?.shift();
      row.episodes.push(Object.assign(episode, { run, row, place, outcome: outcomeOf(episode) }));
    }
    const marked = { flaky: run.flaky, fixed: run.comparison?.fixed, broken: run.comparison?.broken };
    run.marked = Object.fromEntries(Object.entries(marked).map(([mark, ids]) => [mark, new Set(ids)]));
  }
  for (const row of rows.values()) row.episodes.sort((a, b) => a.run.n - b.run.n || a.trial - b.trial);
  const clean = (row) => row.episodes.every((episode) => episode.outcome === "pass");
  return [...rows.values()].sort((a, b) => clean(a) - clean(b));
}

/** Gives each episode the key that stands for it in the address, such as `B:12.0`. */
function keyed(episodes) {
  const byKey = new Map();
  for (const episode of episodes) {
    const key = `${episode.run.letter}:${episode.id}`.toWellFormed();
    episode.key = key;
    for (let copy = 2; byKey.has(episode.key); copy++) episode.key = `${key}:${copy}`;
    byKey.set(episode.key, episode);
  }
  return byKey;
}

const groups = layout.groups.map(([name, members]) => {
  const group = { name, runs: members.map(runNamed), compares: members.length > 1 };
  for (const run of group.runs) run.group = group;
  const rows = taskRows(group.runs);
  const episodes = rows.flatMap((row) => row.episodes);
  return Object.assign(group, { rows, episodes, byKey: keyed(episodes) });
});

const trialsOf = (row, run) => row.episodes.filter((episode) => episode.run === run);
