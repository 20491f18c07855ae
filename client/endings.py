"""How a participant ends an episode from its side, and whose fault that is."""

from servers.core.episode import Ending


class Ended(Exception):
    def __init__(self, ending: Ending, problem: str | None = None) -> None:
        super().__init__(problem or ending)
        self.ending: Ending = ending
        self.problem = problem


class HangUp(Ended):
    """The agent leaves of its own accord. The episode is graded as it stands."""

    def __init__(self, last_words: str = "") -> None:
        super().__init__("agent_stop")
        self.last_words = last_words


class AgentFault(Ended):
    """The episode fails, and is not run again."""

    def __init__(self, problem: str) -> None:
        super().__init__("agent_error", problem)


class Outage(Ended):
    """A provider, the user simulator, the judge or this program failed. It has no reward, and a resume tries again."""

    def __init__(self, problem: str) -> None:
        super().__init__("infrastructure_error", problem)
