"""Runs the trials that are left: in order, within the limits on jobs and within the budget."""

from collections import Counter, deque
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from orchestrator import process
from orchestrator.compare.model import CUT_OFF, LOST, Result, Slot, Task, Trial
from orchestrator.compare.store import Comparison
from orchestrator.outcomes import CannotProceed, Outcome
from orchestrator.secrets import each_text
from orchestrator.units import counted, dollars

Runner = Callable[[Task, str], Result]
_CUT_OFF = "The comparison stopped during this trial."


class Schedule:
    def __init__(self, comparison: Comparison, *, retry: bool) -> None:
        self._comparison, self.plan = comparison, comparison.plan
        self._queues: dict[str, deque[Slot]] = {one.name: deque() for one in self.plan.agents}
        self._running: dict[Future[Trial], Slot] = {}
        self.charged = 0.0
        self.again = 0  # trials that were begun before
        for slot, trial in comparison.trials():
            self.charged += trial.charged_usd if trial else 0
            if not trial or trial.outcome == CUT_OFF or (retry and not trial.is_valid):
                self._queues[slot.agent.name].append(slot)
                self.again += bool(trial)

    @property
    def left(self) -> int:
        return sum(map(len, self._queues.values()))

    @property
    def most_cost(self) -> float:
        """Of the trials that are left."""
        plan = self.plan
        most = sum(plan.most_cost(one) * len(self._queues[one.name]) for one in plan.agents)
        return min(most, max(0, plan.budget - self.charged)) if plan.budget else most

    def run(self, runner: Runner, jobs: int, on_trial: Callable[[Slot, Trial], None]) -> None:
        """Raises if it stops short, once the trials under way have ended and are saved."""
        with ThreadPoolExecutor(jobs) as pool:
            while True:
                while len(self._running) < jobs and (slot := self._take_next()):
                    self._running[pool.submit(self._play, runner, slot)] = slot
                if not self._running:
                    break
                # A signal that reaches another thread is handled only when this one wakes.
                for future in wait(self._running, 0.5, FIRST_COMPLETED).done:
                    slot, trial = self._running.pop(future), future.result()
                    self.charged += self._cost(slot, trial)
                    on_trial(slot, trial)
        process.raise_if_interrupted()
        if self.left:
            raise CannotProceed(
                f"The budget of {dollars(self.plan.budget or 0)} has no room for another trial; "
                f"{counted(self.left, 'trial')} did not run.",
                "Go on with `untilgreen compare --resume` and a higher --budget.",
                Outcome.BUDGET,
            )

    def _take_next(self) -> Slot | None:
        busy = Counter(slot.agent.family for slot in self._running.values())
        heads = [queue[0] for queue in self._queues.values() if queue]
        free = [
            one for one in heads if not one.agent.jobs or busy[one.agent.family] < one.agent.jobs
        ]
        if not free or process.driver.stop_signal:
            return None
        slot = min(free, key=lambda one: one.number)
        reserved = sum(self.plan.most_cost(one.agent) for one in (slot, *self._running.values()))
        if self.plan.budget and self.charged + reserved > self.plan.budget + 1e-9:
            return None
        return self._queues[slot.agent.name].popleft()

    def _play(self, runner: Runner, slot: Slot) -> Trial:
        comparison = self._comparison
        before = earlier.charged_usd if (earlier := comparison.trial(slot)) else 0
        most = before + self.plan.most_cost(slot.agent)
        # This is what stays if the comparison is killed.
        comparison.save(slot, Result(Trial(outcome=CUT_OFF, reason=_CUT_OFF, charged_usd=most)))
        settings = each_text(slot.task.settings, comparison.secrets.unmask)
        trial, patch = runner(slot.task.model_copy(update={"settings": settings}), slot.agent.spec)
        if trial.outcome == LOST and process.driver.stop_signal:
            trial.outcome, trial.reason = CUT_OFF, _CUT_OFF
        trial.charged_usd = before + self._cost(slot, trial)
        comparison.save(slot, Result(trial, patch))
        return trial

    def _cost(self, slot: Slot, trial: Trial) -> float:
        """An agent that was ended mid-call may not have said what it had spent."""
        untold = trial.outcome in (LOST, CUT_OFF) or (trial.is_valid and trial.cost_usd is None)
        at_least = self.plan.most_cost(slot.agent) if untold and trial.agent_calls != 0 else 0
        return max(trial.cost_usd or 0, at_least)
