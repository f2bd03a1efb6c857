"""Runs only the tests that were failing, to spare a slow stage's time."""

import re
from dataclasses import replace

from orchestrator.gate.narrow import narrowed
from orchestrator.gate.stages import Gate
from orchestrator.gate.verdict import StageResult
from orchestrator.settings import Stage


def run_failing_only(gate: Gate, stage: Stage, whole: StageResult) -> StageResult | None:
    """None where the failing tests of `whole` cannot be run alone."""
    command = narrowed(stage, whole.reading, gate.cwd)
    if not command:
        return None
    update = {"run": command.run, "name": f"{stage.label} (failing tests only)"}
    result = gate.run_stage(stage.model_copy(update=update), command.env)
    reading = result.reading
    known = {failure.name for failure in whole.reading.failures}
    if reading.broken or reading.partial or not (reading.failing or reading.passed):
        return None
    if any(failure.name not in known for failure in reading.failures):
        return None
    return replace(result, name=whole.name, command=whole.command, narrowed=True)


def _ways_of_failing(result: StageResult) -> set[tuple[str, str]]:
    """Each failing test with the kind of its exception, unless that is a failed assertion."""
    return {
        (failure.name, kind[0])
        for failure in result.reading.failures
        if (kind := re.match(r"(?!Assertion)[\w.]*(?:Error|Exception)\b", failure.message))
    }


class Shortcut:
    """Trusts a narrowed run only to say "still red". All else is the whole stage's."""

    def __init__(self, gate: Gate, slow_seconds: float) -> None:
        self._gate = gate
        self._slow_seconds = slow_seconds
        self._whole: dict[str, StageResult] = {}
        self._unfit: set[str] = set()

    def learn(self, result: StageResult) -> None:
        if not result.narrowed:
            self._whole[result.command] = result

    def give_up(self, stage: Stage) -> None:
        self._unfit.add(stage.run)

    def first_try(self, stage: Stage) -> StageResult | None:
        whole = self._whole.get(stage.run)
        if not whole or whole.seconds < self._slow_seconds or stage.run in self._unfit:
            return None
        result = run_failing_only(self._gate, stage, whole)
        if result and result.seconds > whole.seconds * 0.7:
            self.give_up(stage)
        if not result or not (failing := result.reading.failing):
            return None
        # A test that fails in a new way may only miss the set-up of one that was left out.
        if not _ways_of_failing(result) <= _ways_of_failing(whole):
            return None
        passed = (whole.reading.passed or 0) + (whole.reading.failing or 0) - failing
        return replace(result, reading=replace(result.reading, passed=passed))
