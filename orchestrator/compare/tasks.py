"""From a repo and today's settings to a task."""

from collections.abc import Mapping
from typing import Any

from orchestrator.compare.model import Task
from orchestrator.compare.places import checkout_commit
from orchestrator.gate.plan import plan_gate
from orchestrator.git import Repo
from orchestrator.outcomes import CannotProceed
from orchestrator.settings import Settings

# These describe a repo's check. All others, agents and limits among them, are the same for all.
OF_THE_REPO = frozenset(
    {"gate", "full_gate", "setup", "protect", "allow", "hidden_tests", "leave_out"}
    | {"allow_commands"}
)
_NOT_FOR_TRIALS = frozenset(
    {"agent", "agent_cmd", "in_place", "start_from", "apply", "pr", "skip_repeats"}
    | {"notify_cmd", "quiet"}
)


def make_task(
    name: str, repo: Repo, revision: str | None, text: str | None, values: Mapping[str, Any]
) -> Task:
    """With no `revision`, the start is the checkout as it is, uncommitted work included."""
    settings = Settings(**values)
    if not revision:
        start = checkout_commit(repo, settings)
    elif not (start := repo.git.resolve(f"{revision}^{{commit}}") or ""):
        raise CannotProceed(f"{repo.root} has no commit `{revision}`.", "Correct it, or fetch it.")
    # Found once, in today's files, so that every trial has the same.
    plan = plan_gate(repo, settings)
    gated = settings.model_copy(update={"gate": plan.fast, "full_gate": plan.full})
    return Task(
        name=name,
        checkout=str(repo.root),
        subfolder=repo.subfolder,
        start=start,
        text=text,
        settings=gated.model_dump(exclude_unset=True, exclude=set(_NOT_FOR_TRIALS)),
    )
