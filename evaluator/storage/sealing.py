"""Sealing the parts of a saved episode that give its task's answers away: the verdict's checks, and the judge's words.

The key is the task's hash, which the run folder does not hold meanwhile. So whoever has the suite can open a seal, also
after a kill, and there is no secret to lose. This keeps out a reader of the run folder, and is meant for nothing more.
"""

import json
import zlib
from base64 import b64decode, b64encode
from hashlib import sha256, shake_256
from secrets import token_bytes

from evaluator.grading import Verdict
from servers.core.episode import Episode, Judgement
from servers.core.task import Task

_LEFT_OPEN = {"reward", "strict", "partial_credit", "error", "unjudged"}
_SALT_BYTES = 16


def fingerprint(task: Task) -> str:
    """It tells whether a task is the same one, without giving the key away."""
    return sha256(task.hash.encode()).hexdigest()[:16]


def seal(task: Task, episode: Episode, verdict: Verdict) -> tuple[Episode, Verdict, str]:
    """What may be read of the episode and the verdict, and the seal that holds the rest."""
    secret = episode.model_dump(include={"judgements"}) | {"verdict": verdict.model_dump(exclude_defaults=True)}
    salt = token_bytes(_SALT_BYTES)
    sealed = salt + _masked(zlib.compress(json.dumps(secret).encode()), task, salt)
    scores = Verdict(**verdict.model_dump(include=_LEFT_OPEN))
    return episode.model_copy(update={"judgements": None}), scores, b64encode(sealed).decode()


def unseal(task: Task, episode: Episode, sealed: str) -> tuple[Episode, Verdict]:
    """Raises `ValueError` if the seal is damaged."""
    data = b64decode(sealed)
    try:
        secret = json.loads(zlib.decompress(_masked(data[_SALT_BYTES:], task, data[:_SALT_BYTES])))
    except zlib.error as error:
        raise ValueError(str(error)) from None
    judgements = secret["judgements"] and [Judgement(**each) for each in secret["judgements"]]
    return episode.model_copy(update={"judgements": judgements}), Verdict(**secret["verdict"])


def _masked(data: bytes, task: Task, salt: bytes) -> bytes:
    """Masking twice gives the data back."""
    mask = shake_256(salt + task.hash.encode()).digest(len(data))
    return (int.from_bytes(data) ^ int.from_bytes(mask)).to_bytes(len(data))
