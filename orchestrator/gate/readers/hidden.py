"""Looks for a failure behind exit code 0, where no passing test could have printed it."""

import sys

from orchestrator.gate.readers.base import Span
from orchestrator.gate.readers.output import Output
from orchestrator.gate.readers.reach import reach_of_tests
from orchestrator.gate.readers.survey import Survey, first_error, survey
from orchestrator.gate.readers.tally import Tally


def hidden_in(
    output: Output, found: Survey, doubted: list[str], crashes_are_meant: bool
) -> tuple[Tally, str]:
    """The failures in the `doubted` formats that are real, and a tool's complaint, if any."""
    reach = reach_of_tests(output, found) if doubted or not crashes_are_meant else []
    prints = _reach_of_prints(found, reach)
    failures = Tally()
    for name in doubted:
        tally = survey(output, [name], 0, outside=prints).doubtful[name]
        if tally.failing or tally.crashed:
            failures.add(tally)
    if (missed := first_error("complaints.Thresholds", output, 0)) or crashes_are_meant:
        return failures, missed
    complaint = first_error("complaints.Complaints", output, 0, reach) or first_error(
        "complaints.Totals", output, 0, prints
    )
    expected = complaint and first_error("complaints.Excuses", output, 0, found.taken)
    return failures, "" if expected else complaint


def _reach_of_prints(found: Survey, reach: list[Span]) -> list[Span]:
    """Unittest reports on stderr, so what its tests left in stdout's buffer comes afterwards."""
    if reach and "unittest" in found.tests.tools:
        return [*reach, (min(end for _, end in reach), sys.maxsize)]
    return reach
