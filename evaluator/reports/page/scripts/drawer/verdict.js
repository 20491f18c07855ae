// Why an episode passed or failed.

function checkList(title, checks = []) {
  const item = ({ name, passed, counts, reason }) =>
    h(
      "li",
      h(`b.${passed ? "good" : "bad"}`, passed ? "✓ " : "✕ "),
      name,
      counts === false && h("span.muted", " (does not count)"),
      reason && h("div.muted", reason),
    );
  const counting = checks.filter(({ counts }) => counts !== false);
  const failed = counting.filter(({ passed }) => !passed).length;
  const tally = `${failed || counting.length} of ${counted(counting.length, title)} ${failed ? "failed" : "passed"}`;
  return checks.length > 0 && h("details", h("summary", tally), h("ul.checks", checks.map(item)));
}

/** Partial credit speaks of the database alone, so it is worded as such: an episode can fail with all of it. */
function databaseText({ outcome, partial_credit }) {
  if (outcome === "pass" || partial_credit === null) return null;
  return partial_credit === 1 ? "It ended as expected." : [term("partial credit"), ` ${percent(partial_credit)}`];
}

function verdictBox(result, verdict, jump) {
  const lines = (texts) => [...new Set(texts)].map((text) => h("div", text));
  const differences = result.outcome === "pass" ? [] : (verdict?.differences ?? []);
  const inTable = (line) => differences.some(({ path }) => line.startsWith(`${path}: `)) || /^and \d+ more$/.test(line);
  const reasons = result.reason?.split("\n").filter((line) => line !== result.explanation && !inTable(line));
  return h(
    `div.verdict.${result.outcome}`,
    h("div.title", h("strong", OUTCOMES[result.outcome].label), result.cause && causeBadge(result.cause), jump),
    result.explanation && h("p", result.explanation),
    changeTable("diff", differences),
    definitions([
      ["cause", CAUSES[result.cause]],
      [result.reward === null ? "error" : "not met", lines(reasons ?? [])],
      ["database", databaseText(result)],
      [term("strict differs"), lines(result.disagreement)],
      [term("conduct"), lines(result.conduct)],
      [term("user fault"), lines(result.simulator_faults)],
    ]),
    checkList("check", verdict?.checks),
    checkList("strict check", verdict?.strict_checks),
  );
}
