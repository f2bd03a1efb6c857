"""Looks for a failure behind exit code 0, where no passing test could have printed it."""

import sys

from orchestrator.gate.readers.output import Output
from orchestrator.gate.readers.reach import reach_of_tests
from orchestrator.gate.readers.survey import Survey, first_error, survey
from orchestrator.gate.readers.tally import Tally


def hidden_failures(output: Output, found: Survey, doubted: list[str]) -> Tally:
    """Those in the `doubted` formats that are real."""
    failures = Tally()
    reach = reach_of_tests(output, found) if doubted else []
    if reach and "unittest" in found.tests.tools:  # its report is on stderr, and prints follow it
        reach = [*reach, (min(end for _, end in reach), sys.maxsize)]
    for name in doubted:
        tally = survey(output, [name], 0, outside=reach).doubtful[name]
        if tally.failing or tally.crashed:
            failures.add(tally)
    return failures


def complaint_in(output: Output, found: Survey, lenient: bool) -> str:
    if (missed := first_error("complaints.Thresholds", output, 0)) or lenient:
        return missed
    complaint = first_error("complaints.Complaints", output, 0, reach_of_tests(output, found))
    excused = complaint and first_error("complaints.Excuses", output, 0, found.taken)
    return "" if excused else complaint
