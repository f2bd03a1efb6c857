"""What the readers of agents' output share."""

import json
import re
from contextlib import suppress
from typing import Any

from adapters.base import Mode

Event = dict[str, Any]

_BRIEF = 200
_DETAIL = 600
# A patch may be quoted inside a script, with its line breaks escaped.
_PATCHED_PATH = re.compile(r"\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)(?:\n|\\n)")


def parse(line: str) -> Event:
    """The JSON object on this line; empty for anything else, such as a warning or a cut line."""
    if not line.startswith("{"):
        return {}
    try:
        event: Event = json.loads(line)
    except ValueError, RecursionError:
        return {}
    return event


def unknown_shapes_ignored() -> suppress:
    """The CLIs change weekly, and an event of a new shape must not end the run."""
    return suppress(AttributeError, LookupError, TypeError, ValueError)


def patched_paths(patch: str) -> list[str]:
    """The files that a patch in the `apply_patch` format of OpenAI's models names."""
    return _PATCHED_PATH.findall(patch)


def words_limit(mode: Mode) -> int:
    """How many characters of an answer are kept. Outside a round, the answer is the product."""
    return 16_000 if mode is Mode.EDIT else 1_000_000


def brief(text: str) -> str:
    """The start of a text, as one short line."""
    return " ".join(text[: 2 * _BRIEF].split())[:_BRIEF]


def exit_detail(exit_code: int, stderr: str) -> str:
    status = f"ended by signal {-exit_code}" if exit_code < 0 else f"exit status {exit_code}"
    words = stderr.strip()[-_DETAIL:]
    return f"{status}: {words}" if words else status
