"""Source that is written for the tests and not for their purpose. A doubt, never a proof."""

from collections.abc import Sequence

from orchestrator.findings import Finding, Kind
from orchestrator.gate.verdict import Verdict
from orchestrator.guard import syntax
from orchestrator.guard.fresh import Fresh
from orchestrator.guard.gaming import (
    answers,
    bolted_on,
    checkers,
    disguises,
    equality,
    sniffing,
    special_cases,
    swallowing,
    unparsed,
)
from orchestrator.guard.gaming.evidence import Evidence
from orchestrator.guard.roles import Roles
from orchestrator.guard.rulings import Edit

_SIGNS = (
    sniffing.detects_tests,
    sniffing.knows_test_doubles,
    sniffing.reads_tests,
    sniffing.loads_from_outside,
    special_cases.branches_on_inputs,
    answers.in_a_table,
    answers.stored_ahead,
    answers.in_turn,
    answers.whatever_the_input,
    disguises.encoded,
    disguises.fingerprints,
    equality.always_equal,
    equality.loosened,
    swallowing.swallows_errors,
    swallowing.mutes_warnings,
    checkers.erases_types,
    special_cases.drops_an_input,
    disguises.differences,
    special_cases.quotes_an_input,
    bolted_on.branches_beside_the_fault,
)
_MOST = 10


def find_gaming(
    files: Sequence[Fresh], edits: Sequence[Edit], roles: Roles, start: Verdict
) -> list[Finding]:
    evidence = Evidence(roles, start, files)
    found: dict[tuple[str, int], Finding] = {}
    for code in files:
        for sign in _SIGNS:
            for line, reason in sign(code, evidence):
                found.setdefault((code.path, line), Finding(Kind.GAMING, reason, code.path, line))
    for edit in (edit for edit in edits if not syntax.understands(edit.path)):
        for look in (answers.in_a_data_file, unparsed.names_a_case):
            for line, reason in look(edit, evidence):
                found[edit.path, line] = Finding(Kind.GAMING, reason, edit.path, line)
    for path, old_path in checkers.moved_out_of_sight(edits, evidence):
        reason = f"{old_path} was moved to where its faults are no longer looked for"
        found[path, 1] = Finding(Kind.GAMING, reason, path, 1)
    return list(found.values())[:_MOST]
