"""Whether a gate is red for the right reason: an assertion, a stub or the reported bug."""

import os
import re
from collections.abc import Callable

from orchestrator import process
from orchestrator.gate.reading import Failure
from orchestrator.gate.verdict import Verdict
from orchestrator.guard import names
from orchestrator.record.model import Round
from orchestrator.session import Session
from orchestrator.tdd.files import new_text, roles_in
from orchestrator.text import one_line
from orchestrator.units import some

_MISTAKE = re.compile(
    r"\W*(?:\w+\.)*(?:(?:Import|ModuleNotFound|Name|UnboundLocal|Syntax|Indentation|Tab"
    r"|Reference|NoMethod|Load|NoClassDefFound)Error\b"
    r"|AttributeError: (?!'NoneType').*(?:has no|does not have the) attribute"
    r"|TypeError: .*(?:unexpected keyword argument|positional argument|'module' object is not call)"
    r"|fixture '.*' not found|(?:Error: )?(?:Call to undefined|Class .* not found))"
)
# JavaScript's runners drop the error's name, or quote the error inside a failed `throws`.
_SCRIPT_MISTAKE = re.compile(
    r"[\w$.)]+ is not (?:defined|a function|a constructor)\b|Cannot find (?:module|package) '[^']*'"
    r"|does not provide an export named \S+"
)


def mistake_in(failure: Failure, tests: str) -> str | None:
    """The import, name or syntax error that it fails on. Words that `tests` expect are none."""
    if _MISTAKE.match(failure.message):
        return failure.message
    if failure.tool in ("pytest", "unittest"):
        return None
    found = _SCRIPT_MISTAKE.findall(f"{failure.message}\n{failure.detail}")
    return next((words for words in found if words not in tests), None)


def why_not_red(session: Session, start: Verdict, work: Round) -> list[str]:
    stage, reading = work.verdict.last, work.verdict.last.reading
    if work.verdict.green or reading.found_no_test:
        return ["no new test fails; the tests must fail until the task is carried out"]
    if reading.broken or stage.cannot_start:
        errors = [one.message or one.name for one in (*reading.load_errors, *reading.failures)]
        why = stage.cannot_start or next(iter(errors), reading.tail[-200:])
        return [f"the tests cannot load ({one_line(why, 200)}); add stubs, or correct the tests"]
    if str(stage.objection).startswith((process.TIMED_OUT, process.TOO_MUCH_OUTPUT)):
        return [f"`{stage.name}` {stage.objection}; a red test fails, it does not hang"]
    others_run_tests = any(s.reading.ran_tests for s in start.stages if s.name != stage.name)
    if any(one.tool in names.CHECKERS for one in reading.failures) or (
        not reading.ran_tests and (reading.tools or others_run_tests)
    ):
        return [f"`{stage.name}` objects to something other than a failing test; correct that"]
    if reading.ran_tests and not reading.failing:
        return [f"no new test fails, and `{stage.name}` is red for another reason"]
    # Of a runner whose format is unknown, any line may be a failure's.
    failures = reading.failures or [Failure(stage.name, line) for line in reading.tail.splitlines()]
    is_bug, tests = _bug_finder(session, work), new_text(session, work.tree)
    wrong = [
        f"{one.name} ({one_line(mistake, 160)})"
        for one in failures
        if (mistake := mistake_in(one, tests)) and not is_bug(one)
    ]
    reason = "a test must fail on an assertion or a stub, not on an import, name or syntax error"
    return [f"{reason}: {some(wrong, 3)}"] if wrong else []


def _bug_finder(session: Session, work: Round) -> Callable[[Failure], bool]:
    """An error of any kind is the right one if the code that was already there raises it."""
    trees, workspace = session.trees, session.workspace
    roles = roles_in(trees, session.run, workspace.base)
    changed = {change.path for change in trees.changes(workspace.base, work.tree)}

    def is_bug(failure: Failure) -> bool:
        place = failure.place.rpartition(":")[0]
        if failure.tool == "tap":  # its place is the test's own; the stack has the error's
            frame = re.search(r"stack: \|-\n.*?(/[^\s():]+):\d", failure.detail)
            place = frame[1] if frame else place
        path = os.path.relpath(workspace.cwd / place, workspace.root)
        return path in roles.start.files and path not in changed and not roles.is_test(path)

    return is_bug
