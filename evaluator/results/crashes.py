"""Telling a broken set-up from an agent that does badly, so that the first never gets a score."""

import re
from collections import Counter
from collections.abc import AsyncIterator, Collection, Iterable
from contextlib import asynccontextmanager

import anyio

from evaluator.grading import Verdict
from evaluator.storage.saved import Graded
from servers.core.episode import Episode

FIRST_FEW = 5
"""It takes at least this many episodes that end in the same way to stop a run."""
_WORD_WITH_A_DIGIT = re.compile(r"\b(?=[\w-]{0,80}\d)[\w-]+")


def crashed(episode: Episode) -> bool:
    """Whether the agent's program failed. A model's useless replies, or talking in solo mode, are not crashes."""
    broke_a_rule = _our_model_answered(episode) or (episode.problem or "").startswith("in solo mode")
    return episode.ending == "unexpected_error" or (episode.ending == "agent_error" and not broke_a_rule)


def _our_model_answered(episode: Episode) -> bool:
    """An attached agent's requests are counted too, but what it does with the answers is up to its own program."""
    return bool(episode.agent_usage.requests) and not episode.attached


def gist(problem: str | None) -> str:
    """A problem's first and last lines. The last line of a program's output usually names its error."""
    lines = (problem or "").strip().splitlines() or ["no reason was saved"]
    return lines[0] if len(lines) == 1 else f"{lines[0]} {lines[-1].strip()}"


def common_crash(episodes: Iterable[Episode]) -> str | None:
    """The commonest crash, if every episode crashed. Outages are left aside, since they say nothing of the agent."""
    crashes = Counter[str]()
    for episode in episodes:
        if crashed(episode):
            crashes[gist(episode.problem)] += 1
        elif episode.ending != "infrastructure_error":
            return None
    return crashes.most_common(1)[0][0] if crashes else None


def newly_broken(saved: Iterable[tuple[Episode, Verdict]], earlier: Collection[str]) -> list[Graded]:
    """A resume's episodes, however few, if an agent that never crashed in the `earlier` ones no longer gets going."""
    new = []
    for episode, verdict in saved:
        if episode.id in earlier:
            if crashed(episode):
                return []
        elif crashed(episode) and not episode.calls and sum(m.role == "assistant" for m in episode.messages) <= 1:
            new.append(Graded(None, episode, verdict))  # the one message is the greeting, which is not its own
        elif episode.ending != "infrastructure_error":
            return []
    return new


class FirstEpisodes:
    """Watches whether the first episodes to start all end in the same error or crash.

    Later episodes wait until that is known. Crashes come quickly, so the first to finish would be a biased sample.
    """

    def __init__(self, count: int) -> None:
        self._count, self._started, self._playing = count, 0, 0
        self._alike: dict[str, Graded] = {}
        self._kind: str | None = None
        self._known = anyio.Event()
        if count < FIRST_FEW:
            self._known.set()

    @property
    def broken(self) -> list[Graded]:
        """The first episodes, if they have all ended in the same way. Otherwise it is empty."""
        return list(self._alike.values()) if len(self._alike) == self._count else []

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[bool]:
        """Wraps the playing of one episode, and says whether to play it."""
        if self._started >= self._count and not self._known.is_set():
            await self._known.wait()
        self._started += 1
        self._playing += 1
        try:
            yield not self.broken
        finally:
            self._playing -= 1
            if self._started >= self._count and not self._playing:
                self._known.set()

    def add(self, graded: Graded) -> None:
        if self._known.is_set():
            return
        problem = problem_of(graded)
        kind = problem and _WORD_WITH_A_DIGIT.sub("", problem)  # ids, ports and times differ between episodes
        if problem and self._kind in (None, kind):
            self._kind, self._alike[graded.episode.id] = kind, graded
        else:
            self._known.set()


def problem_of(graded: Graded) -> str | None:
    """What went wrong, if it may be the set-up's fault: an error, a crash, or an agent that never got going."""
    episode = graded.episode
    prompt_too_long = episode.ending == "context_window_exceeded" and not episode.agent_usage.requests
    never_connected = episode.ending == "timeout" and "never connected" in (episode.problem or "")
    if graded.verdict.error or crashed(episode) or prompt_too_long or never_connected:
        return gist(graded.verdict.error or episode.problem)
    return None
