"""Looks for a failure behind exit code 0, where no passing test could have printed it."""

import sys

from orchestrator.gate.readers.output import Output
from orchestrator.gate.readers.reach import reach_of_tests
from orchestrator.gate.readers.survey import Survey, first_error, survey
from orchestrator.gate.readers.tally import Tally


def hidden_failure(output: Output, found: Survey, doubted: list[str]) -> tuple[Tally, str]:
    """The failures in `doubted` formats that are real, and a tool's complaint if there is one."""
    reach = reach_of_tests(output, found)
    complaint = first_error("complaints.Thresholds", output, 0) or first_error(
        "complaints.Complaints", output, 0, reach
    )
    if "unittest" in found.tests.tools:  # it reports on stderr, so buffered prints come last
        reach = [*reach, (min(end for _, end in reach), sys.maxsize)]
    failures = Tally()
    for name in doubted:
        tally = survey(output, [name], 0, outside=reach).doubtful[name]
        if tally.failing or tally.crashed:
            failures.add(tally)
    return failures, complaint
