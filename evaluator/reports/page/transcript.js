// One episode: its verdict, then what was said, with each call's result and the state that it changed.
// Saved records leave out fields that have their default value.

const PARTIES = { assistant: "agent", user: "user" };
const CHANGE_LABELS = {
  diff: { before: "expected", after: "found", add: "not expected: ", remove: "missing: " },
  state: { before: "before", after: "after", add: "added: ", remove: "removed: " },
};

/** On one line, with spaces to wrap at. */
function json(value = null) {
  return JSON.stringify(value, null, 1).replace(/,\n */g, ", ").replace(/\n */g, "");
}

function readable(text) {
  try {
    return /^\s*[[{]/.test(text) ? JSON.stringify(parseExactly(text), null, 2) : text;
  } catch {
    return text;
  }
}

function callText(name, args = {}) {
  const parts = Object.entries(args).map(([key, value]) => [h("span.muted", `${key}=`), json(value)]);
  return h("code", h("b", name), "(", parts.map((part, n) => [n > 0 && ", ", part]), ")");
}

/** The fields of one record stand under its name, so that long paths are not repeated. */
function changeTable(kind, changes) {
  const labels = CHANGE_LABELS[kind];
  const byRecord = new Map();
  for (const change of changes) {
    const parts = change.path.split("/").map((part) => part.replaceAll("~1", "/").replaceAll("~0", "~"));
    pushTo(byRecord, parts.slice(1, 3).join(" / "), { ...change, field: parts.slice(3).join("/") || "(record)" });
  }
  const sides = ({ op, before, after }) =>
    op === "replace"
      ? [h("td.before", json(before)), h("td.after", json(after))]
      : h(`td.${op}`, { colspan: 2 }, h("i.muted", labels[op]), json(op === "add" ? after : before));
  return [...byRecord].map(([record, fields]) =>
    h(
      `table.changes.${kind}`,
      h("tr", h("th.record", breakable(record)), h("th", labels.before), h("th", labels.after)),
      fields.map((change) => h("tr", h("td", breakable(change.field)), sides(change))),
    ),
  );
}

function callCard(call, answer, { episode, verdict }) {
  const logged = episode.calls?.[answer?.call];
  const wrong = logged && answer.call === verdict.first_wrong_call;
  const refused = answer?.error || logged?.refused;
  const output = answer ? (answer.content ?? "") : "(not run)";
  return h(
    `div.call.${wrong ? "wrong" : ""}`,
    h(
      "div.who",
      `${PARTIES[call.requestor ?? "assistant"]}, call ${logged ? answer.call + 1 : ""}`,
      wrong && h("span.badge.bad", "first wrong call"),
      refused && h("span.badge.warn", "refused"),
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
    role !== "tool" && content && h(`div.said.${PARTIES[role]}`, h("div.who", PARTIES[role]), content),
    tool_calls?.map((call, n) => {
      const answer = messages[at + 1 + n];
      return callCard(call, answer?.role === "tool" ? answer : null, saved);
    }),
  ]);
}

function checkList(checks = []) {
  const item = ({ name, passed, counts, reason }) =>
    h(
      "li",
      h(`b.${passed ? "good" : "bad"}`, passed ? "✓ " : "✕ "),
      name,
      counts === false && h("span.muted", " (does not count)"),
      reason && h("div.muted", reason),
    );
  return checks.length > 0 && h("ul.checks", checks.map(item));
}

function verdictBox(result, verdict, jump) {
  const lines = (texts) => [...new Set(texts)].map((text) => h("div", text));
  const differences = result.outcome === "pass" ? [] : (verdict?.differences ?? []);
  const inTable = (line) => differences.some(({ path }) => line.startsWith(`${path}: `)) || /^and \d+ more$/.test(line);
  const reasons = result.reason?.split("\n").filter((line) => line !== result.explanation && !inTable(line));
  return h(
    `div.verdict.${result.outcome}`,
    h(
      "div.title",
      h("strong", OUTCOMES[result.outcome].label),
      result.cause && h("span.badge.cause", words(result.cause)),
      jump && h("button.jump", { onclick: jump }, "Go to the first wrong call"),
    ),
    result.explanation && h("p", result.explanation),
    changeTable("diff", differences),
    definitions([
      [result.reward === null ? "error" : "not met", lines(reasons ?? [])],
      ["strict differs", lines(result.disagreement)],
      ["conduct", lines(result.conduct)],
      ["user fault", lines(result.simulator_faults)],
    ]),
    verdict?.checks &&
      h(
        "details",
        h("summary", `All checks; partial credit ${percent(result.partial_credit)}`),
        checkList(verdict.checks),
        verdict.strict_checks && [h("h3", "Strict"), checkList(verdict.strict_checks)],
      ),
  );
}

async function transcript(result) {
  const saved = await unpack(result.place);
  if (!saved) {
    const why = "A large run's report leaves out the conversations that passed. `evaluator show` prints them.";
    return [verdictBox(result), h("p.muted", why)];
  }
  const { problem, notes = [], agent_output } = saved.episode;
  const talk = h("div.talk", turns(saved));
  const wrong = talk.querySelector(".wrong");
  return [
    verdictBox(result, saved.verdict, wrong && (() => wrong.scrollIntoView())),
    talk,
    definitions([
      ["ending", words(result.ending) + (problem ? `: ${problem}` : "")],
      ["notes", notes.map((note) => h("div", note))],
      ["agent's output", agent_output && h("pre", agent_output)],
    ]),
  ];
}
