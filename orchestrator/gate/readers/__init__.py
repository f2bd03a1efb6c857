"""Turns a command's output into a Reading, from the output alone."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from orchestrator.gate.readers.custom import read_pattern
from orchestrator.gate.readers.formats import CUES, JSON_CUES, XML_CUE
from orchestrator.gate.readers.output import UNFINISHED, Output, pieces_of
from orchestrator.gate.readers.survey import Survey, first_error, survey
from orchestrator.gate.readers.tally import Tally
from orchestrator.gate.reading import Reading
from orchestrator.gate.scripts import Excused
lazy from orchestrator.gate.readers.hidden import hidden_in
lazy from orchestrator.gate.readers.json_reports import read_json
lazy from orchestrator.gate.readers.junit import read_documents, read_reports

TAIL = 4000


def read_output(
    log: Path,
    exit_code: int,
    pattern: str | None = None,
    junit: Sequence[Path] = (),
    runner: str = "",
    excused: Excused = Excused.NOTHING,
) -> Reading:
    """`pattern` matches one failure's line; `junit` are reports that the command wrote.

    Where the command is one `runner` alone, other formats are only what its tests printed.
    """
    output = Output(log)
    cues, tail = _cues_and_tail(output)
    found = _surveyed(output, cues, tail, exit_code, runner)
    if found.is_empty and (bare := output.without_margin()):
        output, (cues, tail) = bare, _cues_and_tail(bare)
        found = _surveyed(output, cues, tail, exit_code, runner)
    tests, checks = found.tests, found.checks
    if not cues.isdisjoint(JSON_CUES):
        _add_json(log, tests, checks, exit_code)
    if junit or (XML_CUE in cues and not tests.any_ran):
        tests = _prefer(read_reports(junit) if junit else read_documents(pieces_of(log)), tests)
    # The user's pattern may match lines that a reader has counted too.
    counted = found.taken if tests.failing else []
    if pattern and (own := read_pattern(output, pattern, counted)).failing:
        checks, found.doubtful, excused = own, {}, Excused.NOTHING
    if excused and not (exit_code or tests.failing):
        found.doubtful = {name: one for name, one in found.doubtful.items() if one.ran_tests}
        checks = Tally(tools=checks.tools) if excused is Excused.FINDINGS else checks
    left_out = _add_credible(found.doubtful, tests, checks, exit_code)
    tests.add(checks)
    reading = _reading(tests, tail)
    if exit_code or reading.found_no_test:
        started = tests.any_ran or tests.unloaded
        if not started and (line := first_error("launch.Launch", output, exit_code)):
            return replace(
                reading, failing=None, passed=0, skipped=0, broken=True, cannot_start=line
            )
    elif runner and not tests.tools and (runner == "unittest" or not tail):
        return replace(reading, partial=True)  # it would have printed its totals
    elif not (runner or reading.objection(exit_code)):
        hidden, complaint = hidden_in(output, found, [] if junit else left_out, bool(excused))
        tests.add(hidden)
        reading = replace(_reading(tests, tail), complaint=complaint)
    if (exit_code or reading.complaint) and not (tests.ran_tests or tests.failing):
        return replace(reading, failing=None)  # the linters passed, and something else did not
    return reading


def _cues_and_tail(output: Output) -> tuple[set[str], str]:
    wanted = {XML_CUE}.union(JSON_CUES, *CUES.values())
    found: set[str] = set()
    tail = ""
    for block in output:
        found.update([cue for cue in wanted - found if cue in block.text])
        tail = block.text[-TAIL:]
    return found, tail.removesuffix(UNFINISHED).strip("\n")


def _surveyed(output: Output, cues: set[str], tail: str, exit_code: int, runner: str) -> Survey:
    formats = [name for name, its_cues in CUES.items() if not cues.isdisjoint(its_cues)]
    found = survey(output, [name for name in formats if name.startswith(f"{runner}.")], exit_code)
    if not found.tests.any_ran:
        found = survey(output, formats, exit_code)
        # A quiet runner's own totals would be its last line.
        if runner and not exit_code and not re.search(r"(?i)(failed|error).*\Z", tail):
            found.doubtful = {name: one for name, one in found.doubtful.items() if not one.failing}
    return found


def _add_credible(
    doubtful: dict[str, Tally], tests: Tally, checks: Tally, exit_code: int
) -> list[str]:
    """Returns the formats whose failures were left out."""
    left_out = []
    for name, tally in sorted(doubtful.items(), key=lambda item: not item[1].ran_tests):
        if _is_credible(tally, tests, exit_code):
            (tests if tally.ran_tests else checks).add(tally)
        elif tally.failing or tally.crashed:
            left_out.append(name)
    return left_out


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


def _prefer(report: Tally, console: Tally) -> Tally:
    """A report gives the counts, but cannot hide what else went wrong."""
    use_console = not report.tools or (console.failing and not report.failing)
    counts, other = (console, report) if use_console else (report, console)
    counts.tools = console.tools | report.tools
    counts.load_errors.keep_all(other.load_errors)
    counts.broken |= other.broken or bool(other.unloaded)
    counts.partial |= other.partial
    counts.on_console = console.failures if console.failing == report.failing else []
    return counts


def _reading(tally: Tally, tail: str) -> Reading:
    broken = tally.broken or bool(tally.unloaded)
    ran = tally.any_ran
    failing: int | None = tally.failing + tally.unloaded
    if not tally.tools or (broken and not ran) or (tally.crashed and not failing):
        failing = None
    counted = tally.ran_tests and not tally.passes_unknown and not (tally.crashed and not failing)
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
        on_console=tuple(tally.on_console),
        passed_names=tuple(tally.passed_names),
        skipped_names=tuple(tally.skipped_names),
        tail=tail,
    )
