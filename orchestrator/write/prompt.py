"""What a model with no tools is told. The spec and the newest attempt get their room first."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from orchestrator.gate.feedback import describe
from orchestrator.gate.verdict import Verdict
from orchestrator.outcomes import CannotProceed
from orchestrator.prompt import section
from orchestrator.record.model import Round, Run
from orchestrator.text import MAX_TASK_BYTES, clipped, printable

# It does not offer `BLOCKED:`, because a small model takes that way out of any failure.
_ANSWER = """\
Answer with the complete code of `{}` in one code block, and nothing else: no tests and no \
explanation. Solve the task in general, not only for the tests' inputs."""
_LEAST_ROOM = 1200  # for the tests and their errors
_HEADINGS_BYTES = 200
_MAX_ERROR_BYTES = 8000
_MAX_OLD_ERROR_BYTES = 1000


class Attempt(NamedTuple):
    round: Round  # number 0 is the file as the run found it
    code: str


def require_room(run: Run, name: str, original: str, limit: int) -> None:
    """A model that saw only part of the file would drop the rest."""
    needed = _size(f"{run.task}{original}{_ANSWER}{name}") + _LEAST_ROOM
    if needed > limit:
        raise CannotProceed(
            f"The spec and {name} need a prompt of {needed:,} bytes, and the limit is {limit:,}.",
            "Shorten the spec, or use `untilgreen run`, whose agent reads files by itself.",
        )


def write_prompt(
    run: Run, name: str, tests: Mapping[str, str], attempts: Sequence[Attempt], limit: int
) -> str:
    *earlier, last = attempts
    head = section("Task", f"Write the file `{name}`.\n\n{run.task}", MAX_TASK_BYTES + 1000)
    head += section("Advice from the user", "\n\n".join(run.advice[::-1]), limit // 10)
    end = section("Your answer", _ANSWER.format(name), 2000)
    room = limit - _size(head + end) - _HEADINGS_BYTES
    newest = _attempt(last, name, room - _LEAST_ROOM // 2, _MAX_ERROR_BYTES)
    shown = _tests(tests, room - _size(newest))
    room -= _size(newest + shown)
    return printable(head + shown + _earlier(earlier, last, name, room) + newest + end)


def _tests(tests: Mapping[str, str], room: int) -> str:
    text = ""
    for path, content in tests.items():
        if (left := room - _size(text + path) - 50) > _HEADINGS_BYTES:
            text += f"# The tests in `{path}`\n{_fenced(clipped(content, left))}\n\n"
    return text


def _earlier(attempts: Sequence[Attempt], last: Attempt, name: str, room: int) -> str:
    """Going back from the newest: whole while they fit, then a line each, then nothing."""
    parts: list[str] = []
    seen = {last.code}
    for attempt in reversed(attempts):
        if not attempt.code or attempt.code in seen:
            continue
        seen.add(attempt.code)
        whole = _attempt(attempt, name, 2 * _size(attempt.code) + room, _MAX_OLD_ERROR_BYTES)
        line = f"# {_title(attempt, name)} (left out)\n{attempt.round.verdict.headline}\n\n"
        parts.append(next((text for text in (whole, line) if _size(text) <= room), ""))
        room -= _size(parts[-1])
    return "".join(reversed(parts))


def _attempt(attempt: Attempt, name: str, room: int, most_for_errors: int) -> str:
    played, code = attempt
    if not (code or played.number):
        return ""  # all that the gate can say is that the file is missing
    listing = _fenced(clipped(code, room - _LEAST_ROOM // 4)) + "\n" if code else ""
    room = min((room - _size(listing)) // 2, most_for_errors)
    notes = [str(finding) for finding in played.findings]
    if played.doubts:
        notes.insert(0, "The tests pass, but this is not accepted:")
    errors = "" if played.verdict.green else describe(_without_files(played.verdict), None, room)
    result = clipped("\n".join([*notes, errors]).strip(), room)
    return f"# {_title(attempt, name)}\n{listing}{result}\n\n"


def _title(attempt: Attempt, name: str) -> str:
    number = attempt.round.number
    return f"Your attempt {number}" if number else f"`{name}` before the task"


def _without_files(verdict: Verdict) -> Verdict:
    """The model could not open them."""
    return Verdict((replace(verdict.last, log="", produced=()),))


def _fenced(text: str) -> str:
    fence = "`" * max([2, *map(len, re.findall("`+", text))]) + "`"
    return f"{fence}\n{text.rstrip()}\n{fence}"


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))
