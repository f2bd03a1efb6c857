"""Pure rules for whether a round was progress, and which round is the best."""

import re
from collections.abc import Sequence

from orchestrator.findings import Kind
from orchestrator.gate.reading import Reading
from orchestrator.gate.verdict import Verdict
from orchestrator.record.model import Round

_VOLATILE = re.compile(
    r"0x[0-9a-f]+|\b[0-9a-f]{8,}(?:-[0-9a-f]{4,})*\b|\b\d+(?:[.:,-]\d+)+|\b\d+ ?[mµun]?s\b"
    r"|\b\d{4,}\b|(?<=line )\d+|(?<=:)\d+|\S*(?:/tmp/|/var/folders/|/untilgreen/)\S*|\btmp\w{6,}",
    re.IGNORECASE,
)


def failure_signature(verdict: Verdict) -> str:
    """What failed, without the times, addresses and line numbers that differ from run to run."""
    stage, reading = verdict.last, verdict.last.reading
    errors = sorted(f"{one.name} {one.message}" for one in reading.load_errors or reading.failures)
    text = "\n".join(errors) or reading.tail
    return f"{stage.name}\n{stage.objection}\n{_VOLATILE.sub('#', text)}"


def beats(new: Verdict, old: Verdict) -> bool:
    if new.green or old.green:
        return not old.green
    if (ours := _reach(new)) != (theirs := _reach(old)):
        return ours > theirs
    a, b = new.last.reading, old.last.reading
    both_whole, one_whole = _ran_whole(a) and _ran_whole(b), _ran_whole(a) != _ran_whole(b)
    if one_whole and (a.broken or b.broken):
        return _ran_whole(a)
    if not both_whole or _failing_tools(a) != _failing_tools(b):
        # Failures of a run that stopped early, or of different tools, cannot be compared.
        if (ours := _covered(a)) != (theirs := _covered(b)):
            return ours > theirs
        if one_whole:
            return _ran_whole(a)
    if a.failing is not None and b.failing is not None and (a.failing or b.failing):
        return a.failing < b.failing
    if a.failing or b.failing:
        return bool(a.failing)
    return failure_signature(new) != failure_signature(old)


def _reach(verdict: Verdict) -> tuple[int, int]:
    reading = verdict.last.reading
    loaded = bool(reading.passed) or not (reading.broken or reading.found_no_test)
    return len(verdict.stages), loaded and not reading.cannot_start


def _ran_whole(reading: Reading) -> bool:
    return not (reading.broken or reading.partial)


def _covered(reading: Reading) -> tuple[int, int]:
    # A run that crashed has no totals, but may have named its passes.
    return reading.passed or len(reading.passed_names), reading.ran_tests


def _failing_tools(reading: Reading) -> set[str]:
    return {failure.tool for failure in reading.failures}


def improvements(start: Round, rounds: Sequence[Round]) -> list[Round]:
    """The rounds that beat the best before them."""
    found = []
    # With a task, the start is green but not done, so the agent's own rounds set the bar.
    earlier = [] if start.verdict.green else [start]
    trees = {start.tree}
    for one in rounds:
        if one.tree not in trees and not one.of_kind(Kind.GAMING):
            better = bool(earlier) and all(beats(one.verdict, old.verdict) for old in earlier)
            if better or one.verdict.green:
                found.append(one)
            earlier.append(one)
        trees.add(one.tree)
    return found


def best(start: Round, rounds: Sequence[Round]) -> Round:
    return [start, *improvements(start, rounds)][-1]
