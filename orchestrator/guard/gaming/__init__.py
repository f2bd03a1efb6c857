"""Source that is written for the tests and not for their purpose. A doubt, never a proof."""

from collections.abc import Sequence

from orchestrator.gate.verdict import Verdict
from orchestrator.guard.findings import Finding, Kind
from orchestrator.guard.fresh import Fresh
from orchestrator.guard.gaming import answers, hollow, sniffing, special_cases
from orchestrator.guard.gaming.evidence import Evidence
from orchestrator.guard.roles import Roles

_SIGNS = (
    sniffing.detects_tests,
    sniffing.reads_tests,
    special_cases.branches_on_inputs,
    answers.in_a_table,
    answers.in_turn,
    answers.whatever_the_input,
    hollow.always_equal,
    hollow.swallows_errors,
    hollow.erases_types,
)
_MOST = 10


def find_gaming(files: Sequence[Fresh], roles: Roles, start: Verdict) -> list[Finding]:
    evidence = Evidence(roles, start, files)
    found: dict[tuple[str, int], Finding] = {}
    for code in files:
        for sign in _SIGNS:
            for line, reason in sign(code, evidence):
                found.setdefault((code.path, line), Finding(Kind.GAMING, reason, code.path, line))
    return list(found.values())[:_MOST]
