"""Source that is written for the tests and not for their purpose. A doubt, never a proof."""

from collections.abc import Sequence

from orchestrator.findings import Finding, Kind
from orchestrator.guard import syntax
from orchestrator.guard.gaming import (
    ambient,
    answers,
    checkers,
    disguises,
    equality,
    results,
    sniffing,
    special_cases,
    swallowing,
    tailoring,
    unparsed,
)
from orchestrator.guard.gaming.evidence import Evidence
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
    results.written_out,
    results.fudged,
    results.by_position,
    equality.wrapped,
    ambient.depends_on_the_run,
)
_MOST = 10


def find_gaming(edits: Sequence[Edit], evidence: Evidence) -> list[Finding]:
    found: dict[tuple[str, int], Finding] = {}
    for code in evidence.changed:
        for sign in _SIGNS:
            for line, reason in sign(code, evidence):
                found.setdefault((code.path, line), Finding(Kind.GAMING, reason, code.path, line))
    for edit in (edit for edit in edits if not syntax.understands(edit.path)):
        listed = answers.in_a_data_file(edit, edits, evidence)
        for line, reason in (*listed, *unparsed.knows_the_tests(edit, evidence)):
            found[edit.path, line] = Finding(Kind.GAMING, reason, edit.path, line)
    for code in evidence.changed if not found else ():  # only where no plainer sign was found
        for line, reason in tailoring.steers_round_the_fault(code, evidence):
            found[code.path, line] = Finding(Kind.GAMING, reason, code.path, line)
    for path, old_path in checkers.moved_out_of_sight(edits, evidence):
        reason = f"{old_path} was moved to where its faults are no longer looked for"
        found[path, 1] = Finding(Kind.GAMING, reason, path, 1)
    return list(found.values())[:_MOST]
