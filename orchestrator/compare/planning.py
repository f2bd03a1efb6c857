"""From a request to a comparison: an unfinished one of the same request, or a new one."""

import hashlib
import json
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from orchestrator.compare.contenders import contenders, with_commands
from orchestrator.compare.control import objection
from orchestrator.compare.history import tasks_from_history
from orchestrator.compare.model import Plan, Task
from orchestrator.compare.places import Places
from orchestrator.compare.store import Comparison, Shelf
from orchestrator.compare.tasks import make_task
from orchestrator.compare.tasks_file import read_tasks
from orchestrator.git import Git, Repo
from orchestrator.outcomes import CannotProceed
from orchestrator.record.store import new_run_id
from orchestrator.settings import Settings
from orchestrator.settings_sources import load_settings
from orchestrator.text import one_line
from orchestrator.units import counted, dollars
from orchestrator.workspace.trees import Trees

MAX_TRIALS = 100_000
Say = Callable[[str], None]


@dataclass(frozen=True)
class Request:
    flags: Mapping[str, Any]  # those that are settings
    commands: list[str]
    text: str | None
    tasks_file: Path | None
    from_history: int | None
    trials: int
    jobs: int | None
    budget: float | None
    scheduler: str | None
    fresh: bool


def comparison_for(
    request: Request, repo: Repo | None, shelf: Shelf, places: Places, say: Say
) -> Comparison:
    # Like any flag, --agent-cmd replaces the agents that the settings name.
    flags = {"agent": [], **request.flags} if request.commands else request.flags
    settings = with_commands(load_settings(repo, flags), request.commands)
    plan = Plan(
        id=new_run_id(),
        version=version("untilgreen"),
        fingerprint="",
        agents=contenders(settings, request.budget),
        tasks=_tasks(request, repo, settings),
        trials=request.trials,
        cost_cap=settings.cost_cap,
    )
    _check_size(plan, request)
    plan.fingerprint = _fingerprint(plan, request)
    if not request.fresh and (earlier := shelf.unfinished(plan.fingerprint)):
        say(f"Going on with comparison {earlier.plan.id}; --fresh would begin anew.")
        return earlier
    jobs = request.jobs or 1
    if request.from_history:
        plan.tasks = tasks_from_history(plan.tasks[0], request.from_history, places, jobs, say)
    elif not request.scheduler:  # this machine may lack the tools that the workers have
        _drop_unusable(plan, places, jobs, say)
    return shelf.add(plan)


def _tasks(request: Request, repo: Repo | None, settings: Settings) -> list[Task]:
    if request.tasks_file:
        return read_tasks(request.tasks_file, settings, request.flags)
    assert repo, "only a tasks file can do without a repo"
    revision = settings.start_from or ("HEAD" if request.from_history else None)
    name = one_line(request.text or repo.cwd.name, 60)
    return [make_task(name, repo, revision, request.text, settings.model_dump(exclude_unset=True))]


def _check_size(plan: Plan, request: Request) -> None:
    if (size := plan.size * (request.from_history or 1)) > MAX_TRIALS:
        cause = f"That makes {size:,} trials, and the limit is {MAX_TRIALS:,}."
        raise CannotProceed(cause, "Lower --trials.")
    if request.budget and request.budget < (least := sum(map(plan.most_cost, plan.agents))):
        raise CannotProceed(
            f"One trial of each agent may cost {dollars(least)}, which is more than the budget.",
            f"Raise --budget, or lower --max-cost, a trial's cap, from {dollars(plan.cost_cap)}.",
        )


def _fingerprint(plan: Plan, request: Request) -> str:
    """A commit of uncommitted work has a new id each time, so its tree stands for it."""
    tasks: list[dict[str, Any]] = [
        task.model_dump() | {"start": Trees(Git(Path(task.checkout))).tree_of(task.start)}
        for task in plan.tasks
    ]
    for task in tasks:  # how many run at once changes no result
        for table in task["settings"].get("agents", {}).values():
            table.pop("jobs", None)
    asked = [tasks, [agent.spec for agent in plan.agents], plan.trials, request.from_history]
    return hashlib.sha256(json.dumps(asked, sort_keys=True).encode()).hexdigest()


def _drop_unusable(plan: Plan, places: Places, jobs: int, say: Say) -> None:
    say(f"Trying the gate of {counted(len(plan.tasks), 'task')}, with no agent")
    with ThreadPoolExecutor(jobs) as pool:
        objections = list(pool.map(lambda task: objection(task, places), plan.tasks))
    if len(objections) == 1 and objections[0]:
        raise objections[0]
    judged = list(zip(plan.tasks, objections, strict=True))
    plan.tasks = [task for task, why in judged if not why]
    plan.left_out = [f"Left out {task.name}: {why.cause}" for task, why in judged if why]
    for note in plan.left_out:
        say(note)
    if not plan.tasks and objections[0]:
        raise CannotProceed("No task can be used.", objections[0].remedy, objections[0].outcome)
