"""Episodes made without a conversation, for tests of tools, tasks and grading."""

from evaluator.grading import grade
from servers.core import World
from servers.core.episode import Episode
from servers.core.message import Message


def episode_of(world, said=()):
    messages = [Message(role="assistant", content=text) for text in said]
    return Episode(
        id="test",
        task_id=world.task.id,
        ending="user_stop",
        messages=[*world.task.history, *messages],
        calls=world.calls,
        changes=world.changes(),
    )


def play(suite, task, actions=None, said=None):
    """The World after the actions, by default the task's own, and the verdict on it."""
    world = World(suite, task)
    for action in task.actions if actions is None else actions:
        world.call(action.party, action.name, action.arguments)
    said = task.criteria.communicate_info or [] if said is None else said
    return world, grade(suite, task, episode_of(world, said))
