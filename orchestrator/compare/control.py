"""Tries a task with a stand-in for the agent, before any agent is paid for it."""

import shlex
from pathlib import Path
from typing import Any

from orchestrator import process
from orchestrator.compare.model import Task
from orchestrator.compare.places import Places
from orchestrator.compare.trial import Place, run_in, trial_settings
from orchestrator.gate.ties import tie_to_checkout
from orchestrator.git import Repo
from orchestrator.outcomes import CannotProceed, Outcome
from orchestrator.record.model import Run
from orchestrator.secrets import Secrets
from orchestrator.settings import Settings
from orchestrator.standalone_gate import gate_in_checkout
from orchestrator.workspace.trees import Trees

_ABSENT = "exit 127"  # the run stops where it would have called the agent
_ONLY_THE_GATE: dict[str, Any] = {"max_rounds": 1, "max_added_lines": 10**9, "reviewer": None}


def objection(task: Task, places: Places) -> CannotProceed | None:
    """Why the task cannot be used: it must be red, and green with its real fix if it has one."""
    process.raise_if_interrupted()
    checkout = Repo.find(Path(task.checkout, task.subfolder))
    with places.open(task) as place:
        settings = _with_stand_in(task, place, checkout)
        run = run_in(place, task, settings)
        process.raise_if_interrupted()
        wanted = (Outcome.GREEN, Outcome.SUSPECT) if task.fix else (Outcome.AGENT_UNAVAILABLE,)
        if run.outcome in wanted and run.start:
            stages = [*settings.gate, *settings.full_gate]
            gate = gate_in_checkout(place.repo(task), settings, stages, place.folder, Secrets({}))
            gate.env = dict(place.env)
            if not (tie := tie_to_checkout(checkout, gate, run.start.verdict)):
                return None
            cause = f"The gate would not check a trial's copy alone: {tie}."
            remedy = "Use paths within the repo, or give a `setup` command that installs the copy."
            return CannotProceed(cause, remedy, Outcome.GATE_UNUSABLE)
    return _explained(run)


def _with_stand_in(task: Task, place: Place, checkout: Repo) -> Settings:
    command, values = _ABSENT, task.settings | _ONLY_THE_GATE
    if task.fix:
        patch = place.folder / "fix.patch"
        patch.write_bytes(Trees(checkout.git).patch(task.start, task.fix, "--binary"))
        command = shlex.join(["git", "-C", str(place.root), "apply", str(patch)])
        values["hidden_tests"] = None
    values["agents"] = values.get("agents", {}) | {"stand-in": {"command": command}}
    return trial_settings(task.model_copy(update={"settings": values}), "stand-in", place)


def _explained(run: Run) -> CannotProceed:
    if run.outcome is Outcome.ALREADY_GREEN:
        return CannotProceed(
            "The gate is green at the start, so there is nothing to repair.",
            "Give a task, or find past ones with --from-history 10.",
        )
    if run.rounds:
        cause = f"With the real fix, the gate still says: {run.rounds[-1].verdict.headline}."
        return CannotProceed(cause, "")
    remedy = "Correct that; `untilgreen gate --full` tries the gate."
    return CannotProceed(run.reason or "", remedy, run.outcome or Outcome.FAULT)
