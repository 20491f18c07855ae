// Which conversation stands for a task, which stands beside it, and in what order the reader steps through them.

/** Of one task's episodes, the one that says most about what went wrong. Later runs come before run A. */
function worstOf(episodes) {
  const badness = ({ reward, strict }) => (reward === 0 ? 3 : reward === null ? 2 : 1 - strict);
  return episodes.toSorted((a, b) => badness(b) - badness(a) || b.run.n - a.run.n)[0];
}

/** An episode of the same task in run A or, for run A's own, in another run. A pass goes beside a failure if it can. */
function counterpart(episode) {
  const [first] = episode.run.group.runs;
  const others = episode.row.episodes.filter(({ run }) => (run === first) !== (episode.run === first));
  const fit = ({ reward, trial }) =>
    4 * (reward !== null) + 2 * (reward !== episode.reward) + (trial === episode.trial);
  return others.toSorted((a, b) => fit(b) - fit(a))[0];
}

/** The matching episodes of each task that has any. */
function byRow(matching) {
  const found = new Map();
  for (const episode of matching) pushTo(found, episode.row, episode);
  return found;
}

/** Stepping stops once at each task where runs are compared, and otherwise at each matching episode. */
function stopsAround(episode, matching) {
  const { compares, episodes } = episode.run.group;
  const stops = new Set(compares ? [...byRow(matching).values()].map(worstOf) : matching);
  const isHere = (other) => (compares ? other.row === episode.row : other === episode);
  const elsewhere = (others) => others.filter((other) => stops.has(other) && !isHere(other));
  const at = episodes.indexOf(episode);
  const [before, after] = [elsewhere(episodes.slice(0, at)), elsewhere(episodes.slice(at))];
  const position = before.length + after.length < stops.size && `${before.length + 1} of ${stops.size}`;
  return { previous: before.at(-1), next: after[0], position };
}
