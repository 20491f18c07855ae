"""A run as chat-format JSON Lines, to fine-tune on: what the agent was shown and what it answered, with its scores."""

import json
from collections.abc import Iterator

from client.chat_format import function_tool, to_chat
from client.transcript import Transcript
from evaluator.storage.saved import SavedRun
from servers.core.episode import Episode
from servers.core.prompts import agent_prompt
from servers.core.stress.distractors import listed_with
from servers.core.suite import Suite
from servers.core.task import Task
from servers.core.world import World


def chat_lines(run: SavedRun, only_passes: bool = False) -> Iterator[str]:
    """An episode without a reward, such as one that an outage ended, is left out."""
    suite, stress = run.suite(), run.header.options.stress_rates
    for graded in run.graded():
        reward, strict = graded.verdict.reward, graded.verdict.strict
        if graded.task and reward is not None and ((reward and strict) or not only_passes):
            about = graded.episode.model_dump(include={"id", "task_id", "trial", "ending", "forked_from"})
            scores = graded.verdict.model_dump(include={"reward", "strict", "partial_credit"})
            about |= {"stress": stress} if stress else {}
            request = _request(suite, graded.task, graded.episode, stress.get("distractors", 0))
            yield json.dumps(about | scores | request) + "\n"


def _request(suite: Suite, task: Task, episode: Episode, distractors: float) -> dict[str, object]:
    prompt = agent_prompt(suite.wording, suite.policy_for(task), task.ticket if suite.rules.solo else None)
    tools = listed_with(World(suite, task), distractors)
    return {
        "messages": to_chat(prompt, Transcript(suite.rules, episode.messages).view("agent"), "agent"),
        "tools": [function_tool(tool.name, tool.text.description, tool.schema) for tool in tools],
    }
