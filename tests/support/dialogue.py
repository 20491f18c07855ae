"""Episodes written line by line, for tests of grading that need a conversation."""

from evaluator.grading import grade
from servers.core import Task, World
from servers.core.episode import Episode
from servers.core.message import ROLE, Message, ToolCall
from servers.core.task import Action


def user(text):
    return Message(role="user", content=text)


def agent(text):
    return Message(role="assistant", content=text)


def task_with(*actions, scenario="You are user_1.", fields=None, **criteria):
    return Task(
        id="test",
        user_scenario={"instructions": scenario},
        evaluation_criteria={"actions": list(actions), **criteria},
        **fields or {},
    )


def verdict_on(suite, task, *lines, **episode):
    """Each line is a message, or an action to run. A plain string is something that the agent says."""
    world, messages = World(suite, task), list(task.history)
    for line in lines:
        if isinstance(line, Action):
            call, role = world.call(line.party, line.name, line.arguments), ROLE[line.party]
            messages += [
                Message(role=role, tool_calls=[ToolCall(name=line.name, arguments=line.arguments, requestor=role)]),
                Message(role="tool", content=call.output, requestor=role, call=len(world.calls) - 1),
            ]
        else:
            messages.append(agent(line) if isinstance(line, str) else line)
    fields = {"id": "test", "task_id": task.id, "ending": "user_stop"} | episode
    verdict = grade(suite, task, Episode(messages=messages, calls=world.calls, changes=world.changes(), **fields))
    assert verdict.error is None, verdict.error
    return verdict


def altered(action, **arguments):
    return action.model_copy(update={"arguments": action.arguments | arguments})


def kinds(lines):
    return [line.partition(":")[0] for line in lines]
