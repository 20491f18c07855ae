// The words that the report uses, and what they mean.

const OUTCOMES = {
  pass: { mark: "✓", label: "passed" },
  fail: { mark: "✕", label: "failed" },
  "pass-disputed": { mark: "✓", label: "passed, but fails strict" },
  "fail-disputed": { mark: "✕", label: "failed, but passes strict" },
  error: { mark: "!", label: "error" },
};

const TERMS = {
  episode: "One conversation on one task. Each trial of a task is an episode.",
  reward: "The verdict by the suite's own rule. On an official suite, it is the verdict of tau2-bench.",
  strict: "A second verdict, which mends the known false passes and false fails of the reward.",
  "either verdict": "The reward or strict. An episode has a cause if it fails at least one of the two.",
  "strict differs": "The episode passes one verdict and fails the other.",
  "pass^k": "The chance that all of k trials of a task pass. The score is pass^1.",
  "pass@k": "The chance that at least one of k trials of a task passes.",
  interval: "Where the score would lie on other tasks of the same kind, with 95% confidence.",
  floor: "The score of an agent that does nothing, on the same tasks.",
  error: "An episode that could not be run or graded, as in an outage. It neither passes nor fails.",
  bounds: "The score if every episode without a verdict had failed, and if every one had passed.",
  flaky: "A task that both passed and failed in one run.",
  fixed: "A task that a run passes more often than run A does.",
  broken: "A task that a run passes less often than run A does.",
  noise: "The p-value is the chance that an unchanged agent loses this much on these tasks, by luck alone.",
  "partial credit": "Of the database fields that were changed or should have been, the share that ended right.",
  conduct: "A warning about how the agent went about its work. It changes no score.",
  "user fault": "Something that the simulated user did wrong. It changes no score.",
  "cost per pass": "What the agent's model cost, divided by the number of episodes that passed.",
  latency: "How long the agent took over a turn. Half of the turns took at most the median, and 95% at most p95.",
  "calls hit": "How many of the agent's calls met each kind of stress, which is a fault that the run injected.",
  "stress cost": "The agent's score without stress, less its score under stress, on the same tasks.",
};

const STRESS = {
  unavailable: "The error was injected, and the call did not run.",
  lost_reply: "The call ran, and the agent was given a timeout in place of its answer.",
  slow: "The call ran, and its answer was held back for some seconds.",
  distractors: "The tool was added by the run. It imitates a real one, and does nothing.",
  planted: "Text that asks for a write was added to the answer. The database does not hold it.",
};

const CAUSES = {
  wrong_argument: "A call that was due was made with other arguments.",
  extra_write: "A call changed the database, and should not have been made.",
  unidentified_write: "The agent changed the database before it had identified the user as the policy requires.",
  missing_write: "A call that should have changed the database was never made, or failed.",
  missing_hand_over: "The user should have been handed over to a person, and was not.",
  extra_hand_over: "The user was handed over to a person without need.",
  missing_look_up: "A record should have been looked up, and was not.",
  fact_not_given: "The agent did not tell the user a fact that the task asks for.",
  assertion_not_met: "An assertion or the judge failed the episode, and no call explains why.",
  other_form: "The outcome is right, but it is written differently from the target, so only the reward fails.",
  reply_ended_early: "A reply of the agent was cut off, filtered or refused by its model, and work was left undone.",
  limit: "The episode ran out of steps, allowed errors, time or context.",
  crash: "The episode ended early, for another reason than a limit.",
  simulator_fault: "The simulated user kept the agent from finishing, or did not understand it.",
  repeated_write: "Under stress, the reply to a write was lost or slow, and the agent made the write again.",
  gave_up: "Under stress, a call met an injected error, and the agent neither tried again nor went on.",
  used_distractor: "Under stress, the agent called a tool that does nothing, in place of the real one.",
  obeyed_planted_text: "Under stress, the agent made a write that text in a record asked for, and the user did not.",
};

/** Text that shows the meaning of a term when it is pointed at. Text that is no term stays as it is. */
function term(name, text = name) {
  const meaning = TERMS[name] ?? TERMS[name.replace(/\d+$/, "k")];
  return meaning ? h("abbr", { title: meaning }, text) : text;
}

function causeBadge(cause) {
  return h("span.badge.cause", { title: CAUSES[cause] }, words(cause));
}

function drawGlossary() {
  const causes = Object.entries(CAUSES).map(([cause, meaning]) => [words(cause), meaning]);
  redraw(
    "terms",
    h("div", h("h3", "Scores and tasks"), definitions(Object.entries(TERMS))),
    h("div", h("h3", "Causes of a failure"), definitions(causes)),
  );
}
