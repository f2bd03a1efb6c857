"""Tells the agent what failed, where and how, within a budget of bytes."""

import os
import re
from collections.abc import Iterator, Sequence
from textwrap import indent

from orchestrator.gate.reading import Failure, Reading
from orchestrator.gate.verdict import StageResult, Verdict

NAMES_IN_A_GROUP = 12
CUT = "\n[cut to fit]"
VALUES = re.compile(r"0x[0-9a-f]+|\d+(?:\.\d+)?")
# The words of a check that fails a stage although no test does.
OTHER_CAUSE = re.compile(r"(?i)coverage.*(?:not reached|not met|does not meet|fail)|unhandled")


def describe(verdict: Verdict, before: Verdict | None, limit: int) -> str:
    """At most `limit` bytes. `before` is the verdict that says which failures are new."""
    stage = verdict.last
    if verdict.green:
        return _cut("The gate is green.", limit)
    head = "\n".join(_head(stage))
    room = limit - _size(head)
    tail = _tail(stage.reading, room)
    return _cut(head + _failures(stage, before, room - _size(tail)) + tail, limit)


def _head(stage: StageResult) -> Iterator[str]:
    reading = stage.reading
    yield f"Stage `{stage.name}` is red: {stage.objection}."
    yield f"Command: `{_cut(stage.command, 500)}` (exit code {stage.exit_code})"
    if reading.passed is not None:
        yield f"Passed: {reading.passed}. Skipped: {reading.skipped or 0}."
    if stage.narrowed:
        yield "Only the tests that were failing were run."
    if reading.broken:
        yield "All or part of the suite could not be loaded or built. Repair that first."
    if reading.partial:
        yield "The run stopped early, so more may fail than is listed."
    if stage.produced:
        yield "Files that it produced: " + _cut(", ".join(stage.produced), 1000)
    if os.path.isfile(stage.log):  # `untilgreen gate` keeps none
        yield f"Its output: {stage.log}"


def _tail(reading: Reading, room: int) -> str:
    failures = reading.failures + reading.load_errors
    explained = any(failure.message or failure.detail for failure in failures)
    if not reading.tail or (explained and not OTHER_CAUSE.search(reading.tail[-1000:])):
        return ""
    title = "\n\nThe end of the output:\n"
    size = (min(room // 4, 1500) if explained else room // 2 if failures else room) - len(title)
    text = indent(reading.tail, "    ").encode(errors="replace")
    return title + text[-size:].decode(errors="ignore") if size > 0 else ""


def _failures(stage: StageResult, before: Verdict | None, room: int) -> str:
    new, old = _new_and_old(stage, before)
    sections = (
        ("Errors in loading or building", stage.reading.load_errors),
        ("Newly broken (these were not failing before)", new),
        ("Still failing" if new else "Failing", old),
    )
    entries = [
        (f"\n\n{title}:" * (index == 0) + _summary(group), group)
        for title, failures in sections
        for index, group in enumerate(_grouped(failures))
    ]
    # Every failure is named before any gets its excerpt.
    room -= 50  # for the count of those left out
    shown: list[tuple[str, list[Failure]]] = []
    for summary, group in entries:
        if _size(summary) > room and shown:
            break
        room -= _size(summary)
        shown.append((summary, group))
    text = ""
    for summary, group in shown:
        excerpt = _excerpt(group[0])
        fits = _size(excerpt) <= room
        room -= _size(excerpt) * fits
        text += summary + excerpt * fits
    total = max(stage.reading.failing or 0, len(new) + len(old)) + len(stage.reading.load_errors)
    left_out = total - sum(len(group) for _, group in shown)
    return text + f"\n\n{left_out} more are not listed." * bool(left_out and shown)


def _new_and_old(stage: StageResult, before: Verdict | None) -> tuple[list[Failure], list[Failure]]:
    """Nothing is called new unless the earlier run would have shown it."""
    failures = stage.reading.failures
    earlier = next((s for s in before.stages if s.name == stage.name), None) if before else None
    if earlier is None:
        return [], list(failures)
    was = earlier.reading
    known, passed = {_identity(failure) for failure in was.failures}, set(was.passed_names)
    all_named = len(was.failures) >= (was.failing or 0) and (was.failures or not earlier.objection)
    complete = all_named and not (was.broken or was.partial)
    new: list[Failure] = []
    old: list[Failure] = []
    for failure in failures:
        is_new = _identity(failure) not in known and (complete or failure.name in passed)
        (new if is_new else old).append(failure)
    return new, old


def _identity(failure: Failure) -> tuple[str, str]:
    """A diagnostic stays the same when an edit moves it to another line."""
    if failure.name == failure.place:
        return failure.place.rpartition(":")[0], failure.message
    return failure.suite, failure.name


def _grouped(failures: Sequence[Failure]) -> list[list[Failure]]:
    """Failures are alike when their messages differ in numbers alone."""
    groups: dict[str, list[Failure]] = {}
    for failure in failures:
        groups.setdefault(VALUES.sub("0", failure.message), []).append(failure)
    return list(groups.values())


def _summary(group: list[Failure]) -> str:
    first = group[0]
    if len(group) == 1:
        return f"\n- {_line(first)}"
    same = all(failure.message == first.message for failure in group)
    lines = [f"\n- {len(group)} alike" + (f": {first.message}" if same and first.message else ":")]
    lines += [f"  - {_line(failure, not same)}" for failure in group[:NAMES_IN_A_GROUP]]
    if len(group) > NAMES_IN_A_GROUP:
        lines.append(f"  - and {len(group) - NAMES_IN_A_GROUP} more")
    return "\n".join(lines)


def _line(failure: Failure, with_message: bool = True) -> str:
    line = _cut(failure.name, 400)
    if failure.suite and failure.suite not in failure.name + failure.place:
        line += f" in {failure.suite}"
    if failure.place not in ("", failure.name):
        line += f" at {failure.place}"
    return f"{line}: {failure.message}" if with_message and failure.message else line


def _excerpt(failure: Failure) -> str:
    adds_nothing = failure.detail.strip() in _line(failure)
    return "" if adds_nothing else "\n" + indent(failure.detail, " " * 6)


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))


def _cut(text: str, limit: int) -> str:
    if _size(text) <= limit:
        return text
    mark = CUT if limit > len(CUT) else ""
    return text.encode(errors="replace")[: max(limit - len(mark), 0)].decode(errors="ignore") + mark
