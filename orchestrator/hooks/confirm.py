"""The guard's word on a green checkout. It runs the gate on other trees, so it needs a copy."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path

from orchestrator.findings import Finding, Kind
from orchestrator.gate.plan import site_gate
from orchestrator.gate.verdict import Verdict
from orchestrator.guard import Confirmed
from orchestrator.hooks.conversation import Conversation, Turn
from orchestrator.judge import Judge
from orchestrator.outcomes import CannotProceed, Outcome
from orchestrator.secrets import Secrets
from orchestrator.sites import open_copy
from orchestrator.workspace.byproducts import GateOutputs
from orchestrator.workspace.checkpoints import Workspace


class PrivateCopy:
    """Made only if it is asked something."""

    def __init__(
        self, conversation: Conversation, turn: Turn, tree: str, scratch: Path, secrets: Secrets
    ) -> None:
        self._conversation, self._turn, self._tree = conversation, turn, tree
        self._scratch, self._secrets = scratch, secrets

    def confirm(self, verdict: Verdict) -> Confirmed:
        if not isinstance(judge := self._judge, Judge):
            return self._unconfirmed(verdict, judge)
        start = judge.check(self._turn.tree)
        found = judge.guard.confirm(self._tree, verdict, start)
        if found.tree == self._tree and found.verdict.green:
            return found
        # Before the agent is blamed, rule out that the copy itself makes the difference.
        if not judge.check(self._tree).green:
            return self._unconfirmed(verdict, "the gate fails in a private copy")
        found = judge.assess(self._tree, start, quick=False)
        gone_soon = tuple(replace(stage, log="") for stage in found.verdict.stages)
        return replace(found, verdict=Verdict(gone_soon))

    def gate_worked_at_start(self) -> bool:
        judge = self._judge
        return isinstance(judge, Judge) and not judge.check(self._turn.tree).last.is_unusable

    def _unconfirmed(self, verdict: Verdict, why: str) -> Confirmed:
        note = Finding(Kind.NOTE, f"It was not compared with the gate at the start: {why}.")
        return Confirmed(self._tree, verdict, (note,))

    @cached_property
    def _judge(self) -> Judge | str:
        """Or the reason why there is no copy."""
        conversation, turn, scratch = self._conversation, self._turn, self._scratch
        repo, trees = conversation.repo, conversation.trees
        settings, stages = conversation.settings(turn), conversation.stages(turn)
        if settings.in_place:
            return "`in_place` is set"
        base = trees.commit(turn.tree, "The start of the turn", *filter(None, [turn.head.commit]))
        try:
            copy = open_copy(repo, settings, trees, scratch, self._tree, base)
        except CannotProceed as error:
            if error.outcome is Outcome.INTERRUPTED:
                raise
            return error.cause.rstrip(".")
        workspace = Workspace(repo, copy, trees, turn.tree, scratch, GateOutputs())
        mask = self._secrets.mask
        gate = site_gate(copy, repo.subfolder, stages, settings, scratch, scratch, mask)
        return Judge(gate, workspace, settings, stages, say=lambda _text: None)
