// Finding episodes by a task's id, by what their verdicts say, or by the words of their conversations.

/** Case, spacing, underscores and Markdown's marks make no difference. */
const searchable = (text) => text.toLowerCase().replace(/[*`]/g, "").replace(/[\s_]{2,}|[\n\t_]/g, " ");

function conversationText({ episode: { messages = [], calls = [] } }) {
  const said = messages.filter(({ role }) => role !== "tool").map(({ content }) => content);
  return [...said, ...calls.flatMap(({ tool, args, output }) => [tool, JSON.stringify(args), output])];
}

/** Gives each episode of a group its `text`. This unpacks every conversation, so it waits for the first search. */
async function readEpisodes(group) {
  const byChunk = new Map();
  for (const episode of group.episodes) pushTo(byChunk, episode.place?.chunk, episode);
  for (const [chunk, episodes] of byChunk) {
    const lines = chunk && (await linesOf(chunk));
    for (const episode of episodes) {
      const { task_id, row, cause, explanation, reason, disagreement, conduct, simulator_faults, place } = episode;
      const verdict = [cause, explanation, reason, disagreement, conduct, simulator_faults];
      const conversation = lines ? conversationText(JSON.parse(lines[place.line])) : [];
      episode.text = searchable([task_id, row.tags, verdict, conversation].flat(2).join("\n"));
    }
  }
}

/** A test of episodes. An id finds its task or episode alone, since a short number stands in most conversations. */
async function searchFor(query, group) {
  const id = query.trim().replace(/^task +/i, "");
  const named = (episode) => episode.task_id === id || episode.id === id;
  if (!id) return () => true;
  if (group.episodes.some(named)) return named;
  await (group.reading ??= readEpisodes(group));
  const wanted = searchable(query.trim());
  return (episode) => episode.text.includes(wanted);
}
