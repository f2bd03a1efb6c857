"""The Stop hook. Each attempt to finish is a round, under the rules that end a run."""

import os
import shlex
from dataclasses import replace
from pathlib import Path

from orchestrator import process
from orchestrator.findings import Kind
from orchestrator.gate.feedback import describe
from orchestrator.gate.plan import plan_gate
from orchestrator.gate.verdict import Verdict
from orchestrator.guard import Confirmed
from orchestrator.hooks.baseline import Head, checkout_tree, follow_head, guess_start, has_work
from orchestrator.hooks.confirm import PrivateCopy
from orchestrator.hooks.conversation import Conversation, Turn
from orchestrator.hooks.project import Project
from orchestrator.hooks.protocol import Event, Flags, Reply, send_back, tell_user
from orchestrator.prompt import blocked_reason
from orchestrator.record.model import Round
from orchestrator.secrets import Secrets, each_text
from orchestrator.sites import make_scratch
from orchestrator.standalone_gate import gate_in_checkout
from orchestrator.stopping import History, Spent, decide
from orchestrator.text import clipped
from orchestrator.units import some
from orchestrator.workspace.files import remove_tree

_RULES = (
    "Fix the code, never the check. If you cannot go on, or the user asked for the files as they "
    "are, end your answer with a line that starts with `BLOCKED:` and gives the reason."
)


def answer(event: Event, project: Project, flags: Flags) -> Reply | None:
    conversation = Conversation(project, flags)
    repo, trees = conversation.repo, conversation.trees
    tree, turn = checkout_tree(repo), conversation.last_turn()
    if turn and turn.gave_up and event.was_sent_back:  # another hook must not reset the limits
        conversation.end(turn, tree)
        return None
    if not turn or turn.is_over:
        known = (turn.tree, turn.head) if turn else None
        start, head = known or guess_start(repo, trees, tree, event.transcript)
        turn = conversation.begin(tree, start)
        turn.head = head
    turn.tree = follow_head(trees, turn.tree, tree, turn.head, Head.of(repo))
    if not (turn.owes_gate or has_work(trees, turn.tree, tree)):
        conversation.end(turn, tree)
        return None
    process.supervise()
    scratch = make_scratch(repo, "hook")
    try:
        return Attempt(conversation, turn, scratch).judge(event.last_words)
    finally:
        remove_tree(scratch)


class Attempt:
    """The agent wants to finish, and has changed files."""

    def __init__(self, conversation: Conversation, turn: Turn, scratch: Path) -> None:
        self._conversation, self._turn = conversation, turn
        repo, self._settings = conversation.repo, conversation.settings(turn)
        self._secrets = Secrets(os.environ, [repo.root, repo.cwd])
        if not conversation.stages(turn):
            turn.found_stages = plan_gate(repo, self._settings).stages
        stages = conversation.stages(turn)
        gate = gate_in_checkout(repo, self._settings, stages, scratch, self._secrets)
        gate.logs = conversation.project.state
        self._verdict = gate.run()
        self._tree = checkout_tree(repo)  # the code under test may have rewritten the tests
        self._copy = PrivateCopy(conversation, turn, self._tree, scratch, self._secrets)

    def judge(self, last_words: str) -> Reply:
        found = self._guarded()
        played = self._as_round(found, last_words)
        patch = self._undo_patch(found.tree) if played.of_kind(Kind.PUT_BACK) else None
        if ending := self._ending(played, patch):
            self._turn.gave_up = not played.verdict.green or bool(played.doubts)
            self._conversation.end(self._turn, self._tree)
            reply = tell_user(ending)
        else:
            reply = self._objection(played, found.verdict, patch)
            self._turn.stops.append(played)
            self._conversation.save(self._turn)
        return dict(each_text(reply, self._secrets.mask, except_for=["decision"]))

    def _guarded(self) -> Confirmed:
        guarded = self._conversation.guard(self._turn).put_back(self._tree)
        if guarded.findings or not self._verdict.green or self._tree == self._turn.tree:
            return Confirmed(guarded.tree, self._verdict, guarded.findings)
        return self._copy.confirm(self._verdict)

    def _as_round(self, found: Confirmed, last_words: str) -> Round:
        verdict, stops = found.verdict, self._turn.stops
        if verdict.green and any(one.kind is Kind.PUT_BACK for one in found.findings):
            last = replace(verdict.last, objection="it passes, but the check was changed")
            verdict = Verdict((*verdict.stages[:-1], last))
        played = Round(
            number=len(stops),
            commit="",
            tree=self._tree,
            from_tree=stops[-1].tree if stops else self._turn.tree,
            verdict=verdict,
            findings=list(found.findings),
            blocked=blocked_reason(last_words),
        )
        # Masked as the saved ones are, so that the same failure reads the same.
        fields = played.model_dump(mode="json")
        return Round(**each_text(fields, self._secrets.mask, ("tree", "from_tree", "kind")))

    def _ending(self, played: Round, patch: str | None) -> str | None:
        """What the user is told if the agent may finish."""
        if played.verdict.green and not played.doubts:
            return " ".join(["the gate is green.", *map(str, played.of_kind(Kind.NOTE))])
        if played.verdict.last.is_unusable and not patch and not self._copy.gate_worked_at_start():
            return f"the work is unchecked, since the gate is unusable: {played.verdict.headline}."
        first, *later = [*self._turn.stops, played]
        if played.blocked:
            reason = f"The agent is blocked: {played.blocked}"
        elif stop := decide(History(first, later), self._settings, Spent()):
            reason = stop.reason
        else:
            return None
        state = "SUSPECT" if played.verdict.green else f"RED ({played.verdict.headline})"
        undo = f"\n{_changed(played)} To undo that: {self._apply(patch)}" if patch else ""
        return f"the agent stops with the gate {state}. {reason}{undo}"

    def _objection(self, played: Round, verdict: Verdict, patch: str | None) -> Reply:
        parts = ["untilgreen: you cannot finish yet."]
        if played.doubts:
            parts.append("The gate passes, but the change is not accepted. Make it a real fix:")
        elif patch:
            parts.append(
                "The check has changed since your turn began. If you did not change it, the user "
                "did: leave it, and answer `BLOCKED:`. Otherwise undo that with\n\n"
                f"    {self._apply(patch)}\n\nwhich does this:"
            )
        parts.append(clipped("\n".join(f"- {finding}" for finding in played.findings), 2500))
        if not verdict.green:
            before = self._turn.stops[-1].verdict if self._turn.stops else None
            parts.append(describe(verdict, before, 5500))
        reply = send_back("\n\n".join(filter(None, [*parts, _RULES])))
        if patch:
            reply |= tell_user(
                f"{_changed(played)} The agent is asked to undo that. If the change was yours, "
                f"this brings it back: {self._apply(patch, '-R')}"
            )
        return reply

    def _undo_patch(self, wanted: str) -> str:
        """The edits may be the user's own, made meanwhile, so they are never simply put back."""
        file = self._conversation.project.state / f"undo-{self._tree[:8]}-{wanted[:8]}.patch"
        file.write_bytes(self._conversation.trees.patch(self._tree, wanted, "--binary"))
        return str(file)

    def _apply(self, patch: str, *options: str) -> str:
        root = str(self._conversation.repo.root)
        return shlex.join(["git", "-C", root, "apply", "--whitespace=nowarn", *options, patch])


def _changed(played: Round) -> str:
    findings = played.of_kind(Kind.PUT_BACK)
    return f"The check was changed: {some(sorted({str(one.file) for one in findings}))}."
