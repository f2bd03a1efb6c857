"""Turns a command's output into a Reading, from the output alone."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from orchestrator.gate.readers.base import Span
from orchestrator.gate.readers.custom import read_pattern
from orchestrator.gate.readers.formats import COMPLAINT_CUES, CUES, JSON_CUES, XML_CUE, reader_for
from orchestrator.gate.readers.output import UNFINISHED, Output, pieces_of
from orchestrator.gate.readers.tally import Tally
from orchestrator.gate.reading import Reading
lazy from orchestrator.gate.readers.json_reports import read_json
lazy from orchestrator.gate.readers.junit import read_documents, read_reports

TAIL = 4000


def read_output(
    log: Path,
    exit_code: int,
    pattern: str | None = None,
    junit: Sequence[Path] = (),
    runner: str = "",
) -> Reading:
    """`pattern` matches one failure's line; `junit` are reports that the command wrote.

    Where the command is one `runner` alone, other formats are only what its tests printed.
    """
    output = Output(log)
    cues, tail = _survey(output)
    formats = [name for name, its_cues in CUES.items() if not cues.isdisjoint(its_cues)]
    its_own = [name for name in formats if name.startswith(f"{runner}.")]
    tests, checks, doubtful, taken = _read_formats(output, its_own, exit_code)
    if not tests.any_ran:
        tests, checks, doubtful, taken = _read_formats(output, formats, exit_code)
        # A quiet runner's own totals would be its last line.
        if runner and not exit_code and not re.search(r"(?i)(failed|error).*\Z", tail):
            doubtful = [tally for tally in doubtful if not tally.failing]
    if not cues.isdisjoint(JSON_CUES):
        _add_json(log, tests, checks, exit_code)
    if junit or (XML_CUE in cues and not tests.any_ran):
        tests = _prefer(read_reports(junit) if junit else read_documents(pieces_of(log)), tests)
    # The user's pattern may match lines that a reader has counted too.
    if pattern and (own := read_pattern(output, pattern, taken if tests.failing else [])).failing:
        checks, doubtful = own, []
    for tally in sorted(doubtful, key=lambda tally: not tally.ran_tests):
        if _is_credible(tally, tests, exit_code):
            (tests if tally.ran_tests else checks).add(tally)
    tests.add(checks)
    reading = _reading(tests, tail)
    if (
        exit_code
        and not (tests.any_ran or tests.unloaded)
        and (line := _first_error("launch.Launch", output, exit_code))
    ):
        return replace(reading, failing=None, passed=0, skipped=0, broken=True, cannot_start=line)
    if not (exit_code or runner or cues.isdisjoint(COMPLAINT_CUES)):
        return replace(reading, complaint=_first_error("complaints.Complaints", output, exit_code))
    return reading


def _survey(output: Output) -> tuple[set[str], str]:
    """The cues that occur, and the end of the output."""
    wanted = {XML_CUE}.union(JSON_CUES, COMPLAINT_CUES, *CUES.values())
    found: set[str] = set()
    tail = ""
    for block in output:
        found.update([cue for cue in wanted - found if cue in block.text])
        tail = block.text[-TAIL:]
    return found, tail.removesuffix(UNFINISHED).strip("\n")


def _read_formats(
    output: Output, formats: list[str], exit_code: int
) -> tuple[Tally, Tally, list[Tally], list[Span]]:
    """What runners said, what linters and compilers said, what is in doubt, and the runs' spans."""
    tests, checks = Tally(), Tally()
    taken: list[Span] = []
    doubtful = []
    for name in formats:
        reader = reader_for(name)(exit_code)
        reader.read(output, taken)
        taken = _joined(taken + reader.spans)
        (tests if reader.sure.ran_tests else checks).add(reader.sure)
        doubtful.append(reader.doubtful)
    return tests, checks, doubtful, taken


def _is_credible(tally: Tally, tests: Tally, exit_code: int) -> bool:
    """Whether to count lines which the tests that ran could have printed themselves."""
    if not tests.any_ran:
        return True
    if tally.ran_tests and "junit" in tests.tools:
        return False
    if not (tests.failing or tests.unloaded):
        return exit_code != 0
    return not tally.ran_tests or bool(tally.passed_names and tally.failures)


def _add_json(log: Path, tests: Tally, checks: Tally, exit_code: int) -> None:
    """Jest prints its usual report too, and tests may print JSON of their own."""
    on_console = tests.any_ran or tests.unloaded
    for report in read_json(log):
        if not on_console:
            (tests if report.ran_tests else checks).add(report)
        elif (tests.failing or exit_code) and not report.ran_tests:
            checks.add(report)


def _first_error(format_name: str, output: Output, exit_code: int) -> str:
    reader = reader_for(format_name)(exit_code)
    reader.read(output, [])
    return next((error.message for error in reader.run.load_errors), "")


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
    use_console = not report.tools or (console.failing and not report.failing)
    counts, other = (console, report) if use_console else (report, console)
    counts.tools = console.tools | report.tools
    counts.load_errors.keep_all(other.load_errors)
    counts.broken |= other.broken or bool(other.unloaded)
    counts.partial |= other.partial
    return counts


def _reading(tally: Tally, tail: str) -> Reading:
    broken = tally.broken or bool(tally.unloaded)
    ran = tally.any_ran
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
