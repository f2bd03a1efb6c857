"""Turns a command's output into a Reading, from the output alone."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from orchestrator.gate.readers.base import Span
from orchestrator.gate.readers.custom import read_pattern
from orchestrator.gate.readers.formats import CUES, reader_for
from orchestrator.gate.readers.output import UNFINISHED, Output, pieces_of
from orchestrator.gate.readers.tally import Tally
from orchestrator.gate.reading import Reading

TAIL = 4000
XML_CUE = "<testsuite"


def read_output(
    log: Path, exit_code: int, pattern: str | None = None, junit: Sequence[Path] = ()
) -> Reading:
    """`pattern` matches one failure's line; `junit` are reports that the command wrote."""
    output = Output(log)
    cues, tail = _survey(output)
    tests, checks = _read_formats(output, cues, exit_code)
    if junit or (XML_CUE in cues and not tests.failing and not tests.passed):
        from orchestrator.gate.readers.junit import read_documents, read_reports

        tests = _prefer(read_reports(junit) if junit else read_documents(pieces_of(log)), tests)
    if pattern and (matched := read_pattern(output, pattern)).failing:
        # The user's lines may be ones that a reader has counted too.
        checks = matched
        if "plain" in tests.tools:
            tests.failing = 0
            tests.failures.clear()
    checks.add(tests)
    reading = _reading(checks, tail)
    if exit_code and not (checks.failing or checks.passed or checks.passes_unknown):
        launch = reader_for("launch.Launch")(exit_code)
        launch.read(output, [])
        if launch.run.load_errors and not (checks.unloaded and checks.failures):
            line = launch.run.load_errors[0].message
            return replace(
                reading, failing=None, passed=0, skipped=0, broken=True, cannot_start=line
            )
    return reading


def _survey(output: Output) -> tuple[set[str], str]:
    """The cues that occur, and the end of the output."""
    wanted = {XML_CUE}.union(*CUES.values())
    found: set[str] = set()
    tail = ""
    for block in output:
        found.update([cue for cue in wanted - found if cue in block.text])
        tail = block.text[-TAIL:]
    return found, tail.removesuffix(UNFINISHED).strip("\n")


def _read_formats(output: Output, cues: set[str], exit_code: int) -> tuple[Tally, Tally]:
    """What test runners said, and what linters and compilers said."""
    tests, checks = Tally(), Tally()
    taken: list[Span] = []
    doubtful = []
    for name, its_cues in CUES.items():
        if not cues.isdisjoint(its_cues):
            reader = reader_for(name)(exit_code)
            reader.read(output, taken)
            taken = _joined(taken + reader.spans)
            (tests if reader.runs_tests else checks).add(reader.sure)
            doubtful.append(reader.doubtful)
    for tally in doubtful:
        if exit_code or not (tests.passed or tests.passes_unknown) or tests.failing:
            (tests if tally.ran_tests else checks).add(tally)
    return tests, checks


def _joined(spans: list[Span]) -> list[Span]:
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            start, earlier_end = joined.pop()
            end = max(end, earlier_end)
        joined.append((start, end))
    return joined


def _prefer(report: Tally, console: Tally) -> Tally:
    """A report gives the counts, but cannot hide what else went wrong."""
    if not report.tools or (console.failing and not report.failing):
        return console
    report.tools = console.tools | report.tools
    report.load_errors = console.load_errors
    report.broken |= console.broken or bool(console.unloaded)
    report.partial |= console.partial
    return report


def _reading(tally: Tally, tail: str) -> Reading:
    broken = tally.broken or bool(tally.unloaded)
    ran = tally.failing or tally.passed or tally.passes_unknown
    failing: int | None = tally.failing + tally.unloaded
    if not tally.tools or (broken and not ran) or (tally.crashed and not failing):
        failing = None
    counted = tally.ran_tests and not tally.passes_unknown and not (tally.crashed and not ran)
    return Reading(
        tools=tuple(tally.tools),
        ran_tests=tally.ran_tests,
        failing=failing,
        passed=tally.passed if counted else None,
        skipped=tally.skipped if counted else None,
        broken=broken,
        partial=tally.partial,
        failures=tuple(tally.failures),
        load_errors=tuple(tally.load_errors),
        passed_names=tuple(tally.passed_names),
        skipped_names=tuple(tally.skipped_names),
        tail=tail,
    )
