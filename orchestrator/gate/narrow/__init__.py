"""Builds the command that runs only the tests that a stage found failing.

Where a word of the command may or may not be a path, it stays: the filter on names still holds.
"""

from collections.abc import Callable, Sequence
from pathlib import Path

from orchestrator.gate.narrow import compiled, node, python
from orchestrator.gate.narrow.command import Narrowed
from orchestrator.gate.reading import Failure, Reading
from orchestrator.settings import Stage

__all__ = ["Narrowed", "narrowed"]

_RUNNERS: dict[str, Callable[[str, Sequence[Failure], Path], Narrowed | None]] = {
    "pytest": python.for_pytest,
    "unittest": python.for_unittest,
    "jest": node.for_jest,
    "vitest": node.for_vitest,
    "go": compiled.for_go,
    "cargo": compiled.for_cargo,
}


def narrowed(stage: Stage, reading: Reading, folder: Path) -> Narrowed | None:
    """None where only the whole stage can be trusted to run these tests."""
    failures = reading.on_console or reading.failures
    tools = {failure.tool for failure in failures}
    # Cargo's default is to stop after the first red binary, whose failures are all named.
    incomplete = reading.broken or (reading.partial and tools != {"cargo"})
    unnamed = (reading.failing or 0) > len(failures)
    if incomplete or unnamed or len(tools) != 1 or not (build := _RUNNERS.get(tools.pop())):
        return None
    found = build(stage.run, failures, folder)
    return found if found and found.fits else None
