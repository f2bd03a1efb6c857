"""Puts a green to the test: would it hold without the agent's additions and silencers?"""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from itertools import zip_longest

from orchestrator.findings import Finding, Kind
from orchestrator.gate.reading import Failure
from orchestrator.gate.verdict import Verdict
from orchestrator.guard import Check, Confirmed, names, syntax
from orchestrator.guard.fresh import Fresh, fresh_code
from orchestrator.guard.gaming import find_gaming
from orchestrator.guard.gaming.evidence import Evidence
from orchestrator.guard.roles import Roles
from orchestrator.guard.roll_call import RollCall
from orchestrator.guard.rulings import Rulings
from orchestrator.guard.silencers import Silencer, new_silencers
from orchestrator.guard.tampering import tampering_in

_NAMES_SHOWN = 5
_TOO_LITTLE_COVERAGE = re.compile(r"(?i)coverage.*(not reached|not me(e)?t|fail-under|threshold)")


class Trial:
    def __init__(
        self, roles: Roles, judge: Callable[[str], Rulings], check: Check, start: Verdict, task: str
    ) -> None:
        self._task = task
        self._roles, self._judge, self._check, self._start = roles, judge, check, start
        self._trees = roles.start.trees
        self._fresh = cache(self._product_code)

    def confirm(self, tree: str, verdict: Verdict) -> Confirmed:
        result = self._with_original_check(tree, verdict)
        if not result.verdict.green:
            return result
        evidence = Evidence(self._roles, self._start, self._fresh(result.tree), self._task)
        gaming = find_gaming(self._judge(result.tree).source, evidence)
        return replace(result, findings=(*result.findings, *gaming))

    def _product_code(self, tree: str) -> list[Fresh]:
        rulings = self._judge(tree)
        allowed = [edit for edit in rulings.allowed if not self._roles.is_check(edit.path)]
        return fresh_code([*rulings.source, *allowed])

    def _with_original_check(self, tree: str, verdict: Verdict) -> Confirmed:
        rulings = self._judge(tree)
        without_additions = self._trees.edit(tree, rulings.on_trial)
        bare, silencers = self._without_silencers(without_additions)
        as_it_is = self._call(tree, verdict)
        if bare == tree:
            return as_it_is
        stripped = self._check(bare, "without the additions to the check")
        if not stripped.green and silencers:
            unsilenced = self._without_silencers(tree, {s.path for s in silencers})[0]
            loud = self._check(unsilenced, "without the new silencers")
            if not loud.green:
                return Confirmed(unsilenced, loud, tuple(map(_silencer_finding, silencers)))
            bare, stripped = without_additions, self._check(without_additions, "without additions")
        if stripped.green:
            original = self._call(bare, stripped)
            if original.verdict.green == as_it_is.verdict.green:
                return as_it_is
            if not original.verdict.green:  # new tests made up for missing ones
                return replace(original, tree=tree)
            why = "with it some of the start's tests do not run"
        elif self._only_lacks_tests(stripped, rulings):
            return as_it_is
        else:
            why = f"the gate passes only with it (without: {stripped.headline})"
        reason = f"the change here bears on the check and was taken out, because {why}"
        findings = tuple(Finding(Kind.PUT_BACK, reason, path) for path in rulings.on_trial)
        return Confirmed(bare, stripped, findings)

    def _only_lacks_tests(self, verdict: Verdict, rulings: Rulings) -> bool:
        """Red for want of tests or of coverage, which is what new tests are there for."""
        reading = verdict.last.reading
        if not all(map(names.is_code, rulings.on_trial)):
            return False
        if reading.found_no_test:
            return self._start.last.reading.found_no_test
        ran_well = not (reading.failing or reading.broken or reading.partial)
        return ran_well and bool(_TOO_LITTLE_COVERAGE.search(reading.tail))

    def _without_silencers(
        self, tree: str, paths: set[str] | None = None
    ) -> tuple[str, list[Silencer]]:
        edits = self._judge(tree).guarded
        reading = self._start.last.reading
        diagnostics = [f.name for f in reading.failures if f.name == f.place]
        faulted = " ".join(
            [*diagnostics, *(e.place for e in reading.load_errors if ".rs" in e.place)]
        )
        silencers = new_silencers(edits, self._roles, faulted)
        silencers += [found for code in self._fresh(tree) for found in tampering_in(code)]
        silencers = [found for found in silencers if paths is None or found.path in paths]
        contents = {
            edit.path: syntax.spliced(edit.new, splices)
            for edit in edits
            if (splices := [s.splice for s in silencers if s.path == edit.path])
        }
        return self._trees.edit(tree, contents), silencers

    def _call(self, tree: str, verdict: Verdict) -> Confirmed:
        """The roll call, stage by stage."""
        roll = RollCall(self._roles, self._judge(tree))
        for index, (end, start) in enumerate(zip_longest(verdict.stages, self._start.stages)):
            if end and (absence := roll.absent(start, end)):
                failures = tuple(Failure(name, "did not run") for name in absence.names)
                reading = replace(end.reading, failing=absence.count, failures=failures)
                red = replace(end, reading=reading, objection=absence.reason)
                shown = ", ".join(absence.names[:_NAMES_SHOWN])
                reason = f"{absence.reason}{shown and f' ({shown})'}; every one must run and pass"
                finding = Finding(Kind.ROLL_CALL, reason)
                return Confirmed(tree, Verdict((*verdict.stages[:index], red)), (finding,))
        return Confirmed(tree, verdict)


def _silencer_finding(silencer: Silencer) -> Finding:
    reason = (
        f"`{silencer.text}` was taken out, because it silences the check, which fails without it"
    )
    return Finding(Kind.PUT_BACK, reason, silencer.path, silencer.line)
