"""Carries a comparison out, here or on a cluster, and shows how far it is."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from threading import Thread

from orchestrator.compare.model import Plan, Result, Task
from orchestrator.compare.places import Places
from orchestrator.compare.schedule import Runner, Schedule
from orchestrator.compare.store import Comparison
from orchestrator.compare.terminal import trial_progress
from orchestrator.compare.trial import not_started, run_trial
from orchestrator.git import GitError
from orchestrator.outcomes import CannotProceed
from orchestrator.units import counted, dollars, some
lazy from orchestrator.compare.cluster import connect


def carry_out(
    comparison: Comparison, places: Places, say: Callable[[str], None], *, retry: bool, quiet: bool
) -> CannotProceed | None:
    """Return what stopped the trials short; raise what kept them from beginning."""
    plan, schedule = comparison.plan, Schedule(comparison, retry=retry)
    if not schedule.left:
        return None
    for task in plan.tasks:
        places.prepare(task)
    with _runner(plan, places) as (runner, room):
        jobs = plan.jobs or room
        comparison.save_plan()
        for line in _announcement(schedule, jobs):
            say(line)
        # SciPy takes a second to load, and from here on this process mostly waits.
        Thread(target=import_module, args=["scipy.stats"]).start()
        with trial_progress(plan.size, plan.size - schedule.left, quiet=quiet) as on_trial:
            try:
                schedule.run(runner, jobs, on_trial)
            except CannotProceed as stop:
                return stop
    return None


@contextmanager
def _runner(plan: Plan, places: Places) -> Iterator[tuple[Runner, int]]:
    """With the number of trials that it runs at once by default."""
    if plan.scheduler:
        with connect(plan, places) as cluster:
            yield cluster.run, cluster.threads
        return

    def run_here(task: Task, spec: str) -> Result:
        try:
            with places.open(task) as place:
                return run_trial(task, spec, place)
        except (CannotProceed, GitError, OSError) as error:
            return not_started(error)

    yield run_here, 1


def _announcement(schedule: Schedule, jobs: int) -> Iterator[str]:
    plan = schedule.plan
    sizes = ((len(plan.agents), "agent"), (len(plan.tasks), "task"), (plan.trials, "trial"))
    yield (
        f"Comparison {plan.id}: {' x '.join(counted(*size) for size in sizes)}; "
        f"{schedule.left:,} to run, {jobs} at a time"
    )
    if plan.shortfall:
        yield plan.shortfall
    if schedule.again:
        yield f"{counted(schedule.again, 'trial')} that gave no result will be paid for again"
    unknown = [one.name for one in plan.agents if not one.cost_is_known]
    if len(unknown) < len(plan.agents):
        budget = f", and the budget is {dollars(plan.budget)}" if plan.budget else ""
        cap = f"each trial is capped at {dollars(plan.cost_cap)}"
        yield f"It can cost at most {dollars(schedule.most_cost)}: {cap}{budget}"
    if unknown:
        yield (
            f"The cost of {some(unknown)} is unknown, so no cap or budget holds it: "
            "only the limits on rounds, time and tokens do"
        )
