"""The gate's verdict on any tree, paid for once."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

from orchestrator.gate.shortcut import Shortcut, run_failing_only
from orchestrator.gate.stages import Gate
from orchestrator.gate.verdict import StageResult, Verdict
from orchestrator.guard import Confirmed, Guard
from orchestrator.settings import Settings, Stage
from orchestrator.units import some
from orchestrator.workspace.checkpoints import Workspace


class Judge:
    def __init__(
        self,
        gate: Gate,
        workspace: Workspace,
        settings: Settings,
        stages: list[Stage],
        say: Callable[[str], None],
        after_gate: Callable[[str | None], None] = lambda _objection: None,
        task: str = "",
    ) -> None:
        self.gate, self.workspace, self._task = gate, workspace, task
        self._settings, self._stages, self._say, self._after_gate = (
            settings,
            stages,
            say,
            after_gate,
        )
        self._verdicts: dict[str, Verdict] = {}
        self._confirmed: dict[str, Confirmed] = {}
        self._rewritten_at_start: set[str] = set()
        has_own_fast_gate = settings.gate and settings.full_gate
        self._shortcut = Shortcut(
            gate, float("inf") if has_own_fast_gate else settings.narrow_after
        )
        self.guard_from(workspace.base)

    def guard_from(self, tree: str, settings: Settings | None = None) -> None:
        """From now on, the check of `tree` is the original one."""
        workspace = self.workspace
        inside = workspace.cwd.relative_to(workspace.root)
        subfolder = f"{inside}/" if inside.parts else ""
        rules = settings or self._settings
        self.guard = Guard(
            workspace.trees, tree, subfolder, rules, self._stages, self.check, self._task
        )
        self._confirmed.clear()
        vars(self).pop("protected", None)

    @cached_property
    def protected(self) -> frozenset[str]:
        return frozenset(self.guard.protected)

    def check(self, tree: str, why: str = "", *, again: bool = False) -> Verdict:
        """The whole gate on `tree`."""
        known = self._verdicts.get(tree)
        if known and not (again or known.last.narrowed):
            return known
        if why:
            self._say(f"Gate: {why}")
        return self._run(tree, self.gate.run)

    def rerun_alone(self, verdict: Verdict) -> StageResult | None:
        """The failing tests of the tree in the workspace; None if they cannot be run alone."""
        stage = self.gate.stages[len(verdict.stages) - 1]
        try:
            alone = run_failing_only(self.gate, stage, verdict.last)
        finally:
            self.workspace.after_gate(lambda path: path in self.protected)
        if alone and alone.reading.failing != verdict.failing:
            self._shortcut.give_up(stage)
        return alone

    def assess(self, tree: str, start: Verdict, *, quick: bool = True) -> Confirmed:
        """The gate, and on green the guard's word on whether that green is true."""
        if quick and tree not in self._verdicts:
            self._run(tree, lambda: self.gate.run(self._shortcut.first_try))
        verdict = self._verdicts[tree] if quick else self.check(tree)
        if (cleaned := self.workspace.without_outputs(tree)) != tree:
            if not verdict.green:
                tree, self._verdicts[cleaned] = cleaned, verdict
            elif (without := self.check(cleaned, "without the files that it wrote")).green:
                tree, verdict = cleaned, without
        if not verdict.green or tree == self.workspace.base:
            return Confirmed(tree, verdict)
        if tree not in self._confirmed:
            self._confirmed[tree] = self.guard.confirm(tree, verdict, start)
        return self._confirmed[tree]

    def _run(self, tree: str, run_gate: Callable[[], Verdict]) -> Verdict:
        self.workspace.before_gate(tree)
        try:
            verdict = run_gate()
        finally:
            rewritten = self.workspace.after_gate(lambda path: path in self.protected)
        self._after_gate(verdict.last.objection)
        if verdict.green and self.workspace.missed_something():
            self.workspace.checkpoint()
            return self._run(tree, run_gate)
        if tree == self.workspace.base:
            self._rewritten_at_start.update(rewritten)
        bent = [
            path for path in set(rewritten) - self._rewritten_at_start if path in self.protected
        ]
        if bent and verdict.green:
            objection = f"the code under test rewrote part of the check: {some(sorted(bent))}"
            verdict = Verdict((*verdict.stages[:-1], replace(verdict.last, objection=objection)))
        for stage in verdict.stages:
            self._shortcut.learn(stage)
        self._verdicts[tree] = verdict
        return verdict
