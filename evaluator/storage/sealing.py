"""Sealing what gives a task's answers away: a verdict's checks, the judge's words, and the target on an own server.

The key is the task's hash, which the run folder does not hold meanwhile. So whoever has the suite can open a seal, also
after a kill, and there is no secret to lose. This keeps out a reader of the run folder, and is meant for nothing more.
"""

import json
import zlib
from base64 import b64decode, b64encode
from collections.abc import Mapping
from hashlib import sha256, shake_256
from pathlib import Path
from secrets import token_bytes

from evaluator.grading import Verdict
from servers.core.episode import Episode, Judgement
from servers.core.errors import InputError
from servers.core.external import Solved
from servers.core.suites.saved import SUITE_FILE, SavedSuite
from servers.core.task import Task

_LEFT_OPEN = {"reward", "strict", "partial_credit", "error", "unjudged"}
_SALT_BYTES = 16


def fingerprint(task: Task) -> str:
    """It tells whether a task is the same one, without giving the key away."""
    return sha256(task.hash.encode()).hexdigest()[:16]


def seal(task: Task, episode: Episode, verdict: Verdict) -> tuple[Episode, Verdict, str]:
    """What may be read of the episode and the verdict, and the seal that holds the rest."""
    secret = episode.model_dump(include={"judgements"}) | {"verdict": verdict.model_dump(exclude_defaults=True)}
    scores = Verdict(**verdict.model_dump(include=_LEFT_OPEN))
    return episode.model_copy(update={"judgements": None}), scores, _sealed(task, json.dumps(secret))


def unseal(task: Task, episode: Episode, sealed: str) -> tuple[Episode, Verdict]:
    """Raises `ValueError` if the seal is damaged."""
    secret = json.loads(_opened(task, sealed))
    judgements = secret["judgements"] and [Judgement(**each) for each in secret["judgements"]]
    return episode.model_copy(update={"judgements": judgements}), Verdict(**secret["verdict"])


def seal_targets(tasks: Mapping[str, Task], solved: Mapping[str, Solved]) -> dict[str, str]:
    return {name: _sealed(task, solved[name].model_dump_json()) for name, task in tasks.items() if name in solved}


def unsealed_suite(folder: Path, tasks: Mapping[str, Task]) -> SavedSuite:
    """The suite that a run saved, with the targets of these tasks even if the run is still going or was killed."""
    saved = SavedSuite.read(folder)
    try:
        for name in saved.sealed.keys() & tasks.keys():
            saved.solved[name] = Solved.model_validate_json(_opened(tasks[name], saved.sealed[name]))
    except ValueError:
        raise InputError(f"{folder / SUITE_FILE} is damaged: a task's target cannot be read") from None
    return saved


def _sealed(task: Task, text: str) -> str:
    salt = token_bytes(_SALT_BYTES)
    return b64encode(salt + _masked(zlib.compress(text.encode()), task, salt)).decode()


def _opened(task: Task, sealed: str) -> bytes:
    data = b64decode(sealed)
    try:
        return zlib.decompress(_masked(data[_SALT_BYTES:], task, data[:_SALT_BYTES]))
    except zlib.error as error:
        raise ValueError(str(error)) from None


def _masked(data: bytes, task: Task, salt: bytes) -> bytes:
    """Masking twice gives the data back."""
    mask = shake_256(salt + task.hash.encode()).digest(len(data))
    return (int.from_bytes(data) ^ int.from_bytes(mask)).to_bytes(len(data))
