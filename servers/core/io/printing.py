"""Text from models, tasks and files, made safe to print: it can steer neither a terminal nor a CI system."""

import re
import sys

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_COMMAND_IN_A_LINE = re.compile(
    r"""(?<=\#)\#(?=[a-z]{0,20}\[)        # GitHub's ##[error], Azure's ##vso[...], TeamCity's ##teamcity[...]
      | (?<=\[\[ATTACHMENT)\|             # Jenkins and GitLab attach the file that this names
      | (?<=travis_fold): | (?<=travis_time):
    """,
    re.VERBOSE | re.IGNORECASE,
)
_COMMAND_OPENING_A_LINE = re.compile(
    r"""^(?:[^\S\n]|[\u200b-\u200f\u2060\ufeff])*+:(?=:)   # GitHub's ::error::, which may be indented
      | ^(?:-(?=--\ )|\+(?=\+\+\ )|~(?=~~\ )|\^(?=\^\^\ ))  # Buildkite's groups
    """,
    re.VERBOSE | re.MULTILINE,
)


def plain(text: str) -> str:
    """Writes out as escapes all control characters but tabs and line breaks, and one character of each log command."""
    text = _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), text)
    for command in (_COMMAND_IN_A_LINE, _COMMAND_OPENING_A_LINE):
        text = command.sub(lambda found: f"{found[0][:-1]}\\x{ord(found[0][-1]):02x}", text)
    return text


def show(text: str) -> None:
    """For the person at the terminal. Standard output is kept for the results."""
    print(plain(text), file=sys.stderr, flush=True)


def shorten(text: str, width: int) -> str:
    return text if len(text) <= width else f"{text[: width - 3]}..."


def plain_json(text: str) -> str:
    """JSON text with the same value, in which no CI system finds a log command."""
    return _COMMAND_IN_A_LINE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
