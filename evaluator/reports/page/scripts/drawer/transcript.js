// One episode: its verdict, then what was said, with each call's result and the state that it changed.
// Saved records leave out fields that have their default value.

const PARTIES = { assistant: "agent", user: "user" };

function callCard(call, answer, { episode, verdict }) {
  const logged = episode.calls?.[answer?.call];
  const wrong = logged && answer.call === verdict.first_wrong_call;
  const stress = logged?.stress;
  const refused = (answer?.error || logged?.refused) && stress !== "unavailable" && stress !== "lost_reply";
  const output = answer ? (answer.content ?? "") : "(not run)";
  return h(
    `div.call.${wrong ? "wrong" : ""}`,
    { tabindex: wrong ? -1 : null },
    h(
      "div.who",
      `${PARTIES[call.requestor ?? "assistant"]}, call ${logged ? answer.call + 1 : ""}`,
      wrong && h("span.badge.bad", `first wrong call, made by the ${logged.by}`),
      refused && h("span.badge.warn", "refused"),
      stress && h("span.badge.warn", { title: STRESS[stress] }, `stress: ${words(stress)}`),
    ),
    call.malformed == null ? callText(call.name, call.arguments) : h("code", h("b", call.name), `(${call.malformed})`),
    h("details.result", h("summary", output.slice(0, 200) || "(empty)"), h("pre", readable(output))),
    changeTable("state", logged?.changes ?? []),
  );
}

/** The results of a message's calls follow it in order. A server on its own logs calls, and hears no messages. */
function turns(saved) {
  const { messages = [], calls = [] } = saved.episode;
  if (!messages.length) {
    return calls.map(({ by, tool, args, output, error }, call) => {
      const requestor = by === "user" ? by : "assistant";
      return callCard({ name: tool, arguments: args, requestor }, { content: output, error, call }, saved);
    });
  }
  return messages.map(({ role, content, tool_calls }, at) => [
    role !== "tool" && content && h(`div.said.${PARTIES[role]}`, h("div.who", PARTIES[role]), markdown(content)),
    tool_calls?.map((call, n) => {
      const answer = messages[at + 1 + n];
      return callCard(call, answer?.role === "tool" ? answer : null, saved);
    }),
  ]);
}

function jumpButton(card, call) {
  const jump = () => {
    card.focus({ preventScroll: true });
    card.scrollIntoView();
  };
  return h("button.jump", { onclick: jump }, `Go to the first wrong call, made by the ${call.by}`);
}

async function transcript(result) {
  const saved = await unpack(result.place);
  if (!saved) {
    const why = "A large run's report leaves out the conversations that passed. `evaluator show` prints them.";
    return [verdictBox(result), h("div.talk.muted", markdown(why))];
  }
  const { problem, notes = [], agent_output, calls } = saved.episode;
  const talk = h("div.talk", turns(saved));
  const wrong = talk.querySelector(".wrong");
  return [
    verdictBox(result, saved.verdict, wrong && jumpButton(wrong, calls[saved.verdict.first_wrong_call])),
    talk,
    definitions([
      ["ending", words(result.ending) + (problem ? `: ${problem}` : "")],
      ["notes", notes.map((note) => h("div", note))],
      ["agent's output", agent_output && h("pre", agent_output)],
    ]),
  ];
}
