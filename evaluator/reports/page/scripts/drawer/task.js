// A task: what the user wants, and what must be true at the end.

function taskDetails(task) {
  const { persona, instructions } = task.user_scenario;
  const scenario = typeof instructions === "string" ? { instructions } : instructions;
  const { actions, communicate_info, nl_assertions } = task.evaluation_criteria ?? {};
  const expected = ({ requestor, name, arguments: args }) => [requestor === "user" && "user: ", callText(name, args)];
  return h(
    "details.task",
    h("summary", h("b", "The task "), scenario.reason_for_call ?? instructions),
    definitions([
      ["purpose", task.description?.purpose],
      ["persona", persona],
      ...Object.entries(scenario).map(([name, text]) => [words(name), name !== "domain" && text]),
      ["expected calls", actions?.map((action) => h("div", expected(action)))],
      ["must say", communicate_info?.join("; ")],
      ["judged on", nl_assertions?.join("\n")],
    ]),
  );
}
