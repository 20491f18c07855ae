import anyio
import pytest

from client.participant import PartyContext
from client.participants.scripted.names import Names
from client.participants.scripted.scripted import next_move
from client.participants.scripted.tool_use.toolbox import Toolbox
from servers.core import World
from servers.core.message import Message
from servers.core.serving.backend import Backend
from servers.core.serving.endpoint import Endpoint
from servers.core.task import Script, ScriptedRequest
from tests.support.data import builtin_suite


class Chat:
    """The scripted user with a domain's tools, spoken to by a test. It has stated its first request."""

    def __init__(self, domain, *requests, facts=None, task=0):
        suite = builtin_suite(domain)
        self.names = Names.of(suite.tasks[task].start_state, suite.data)
        task = suite.tasks[task].model_copy(update={"initial_state": None, "user_tools": None})
        self.world = World(suite, task)
        self.toolbox = Toolbox(
            anyio.run(PartyContext(suite, task, 0, None, Endpoint(Backend(self.world), "user"), None, []).tools)
        )
        requests = [ScriptedRequest(say=r) if isinstance(r, str) else r for r in requests]
        self.script, self.seen = Script(facts=facts or {}, requests=requests), []
        self.opening = self("Hi! How can I help you today?")

    def __call__(self, text):
        self.seen.append(Message(role="assistant", content=text))
        self.calls = []
        while not isinstance(move := next_move(self.script, self.toolbox, self.seen, self.names), str):
            self.calls.append((move.name, move.arguments))
            output = self.world.call("user", move.name, move.arguments).output
            self.seen += [
                Message(role="user", tool_calls=[move]),
                Message(role="tool", content=output, requestor="user"),
            ]
        self.seen.append(Message(role="user", content=move))
        return move

    @property
    def changes(self):
        """The calls of the last turn that could write, each as its name and its values."""
        writes = [(name, arguments) for name, arguments in self.calls if not self.toolbox.tools[name].reads]
        return [" ".join([name, *arguments.values()]) for name, arguments in writes]


@pytest.fixture(scope="session")
def chat():
    return Chat
