"""The run's agents in order, and what to do about a limit or an outage."""

import time
from collections.abc import Sequence

from adapters.base import Report, Trouble
from orchestrator import process
from orchestrator.agents.roster import Agent, introduction, require_installed
from orchestrator.outcomes import CannotProceed, Outcome
from orchestrator.record.store import Record
from orchestrator.settings import Settings
from orchestrator.text import one_line
from orchestrator.units import duration

MAX_RETRIES = 5  # in a row; each waits three times as long as the one before
RETRIES_BEFORE_NEXT_AGENT = 1
_RESET_MARGIN_SECONDS = 1

_OUTAGES = {
    Trouble.MISSING: ("cannot start", "Install it, or correct its command or PATH"),
    Trouble.AUTH: ("is not logged in", "Log in, or correct its key"),
    Trouble.NO_CREDIT: ("is out of credit", "Add credit, or name another agent with --agent"),
    Trouble.USAGE_LIMIT: ("has hit its usage limit", "Wait for the limit to reset"),
    Trouble.OVERLOADED: ("cannot reach its service", "Wait until the service is back"),
    Trouble.BAD_INVOCATION: ("refused its arguments", "Check its model, arguments and version"),
    Trouble.NO_SANDBOX: ("cannot start its sandbox", "Allow unprivileged user namespaces"),
}


def is_outage(report: Report) -> bool:
    return report.trouble in _OUTAGES


class Patience:
    """How long to wait for one agent."""

    def __init__(self, settings: Settings, record: Record) -> None:
        self._settings, self._record = settings, record
        self.retries = 0

    def wait(self, agent: Agent, report: Report, most: int = MAX_RETRIES) -> bool:
        """Sleep until the agent is worth another try; False if it is not before the deadline."""
        again = time.time() + self._settings.retry_wait * 3**self.retries
        if report.trouble is Trouble.USAGE_LIMIT and report.resets_at:
            if report.resets_at > time.time():
                again = report.resets_at + _RESET_MARGIN_SECONDS
        elif report.trouble is not Trouble.OVERLOADED:
            return False
        if self.retries >= most or again >= self._record.began + self._settings.deadline:
            return False
        self.retries += 1
        pause = duration(again - time.time())
        self._record.say(f"{_what_happened(agent, report)} Waiting {pause}.", "warning")
        self._record.run.seconds_waited += again - time.time()
        process.sleep_until(again)
        return True


class Crew:
    def __init__(self, agents: Sequence[Agent], settings: Settings, record: Record) -> None:
        self._agents, self._settings, self._record = agents, settings, record
        self._limited: dict[int, Report] = {}
        self.patience = Patience(settings, record)

    @property
    def agent(self) -> Agent:
        return self._agents[self._record.run.agent_index]

    @property
    def has_next(self) -> bool:
        return self._record.run.agent_index + 1 < len(self._agents)

    def introduce(self) -> None:
        require_installed(self._agents)
        self._record.say(f"Agent: {introduction(self.agent, self._settings)}")

    def wait_out(self, report: Report) -> bool:
        """Whether the same agent should try again. Another agent is better than a long wait."""
        if report.trouble is Trouble.USAGE_LIMIT and report.resets_at:
            self._limited[self._record.run.agent_index] = report
            if self.has_next or self._first_to_reset() != self._record.run.agent_index:
                return False
        most = RETRIES_BEFORE_NEXT_AGENT if self.has_next else MAX_RETRIES
        if back := self.patience.wait(self.agent, report, most):
            self._limited.pop(self._record.run.agent_index, None)
        return back

    def replace(self, report: Report) -> None:
        """Turn to the next agent, or to one whose limit resets in time; raise if there is none."""
        why = _what_happened(self.agent, report)
        if self.has_next:
            return self.hand_over(why)
        if self._limited:
            index = self._first_to_reset()
            if Patience(self._settings, self._record).wait(
                self._agents[index], self._limited.pop(index)
            ):
                return self.hand_over(why, index)
        raise unavailable(self.agent, report)

    def hand_over(self, why: str, index: int | None = None) -> None:
        run, previous = self._record.run, self.agent
        run.agent_index = run.agent_index + 1 if index is None else index
        run.counted_from = len(run.rounds)
        self.patience.retries = 0
        run.handovers.append(
            f"{previous.name} had the rounds up to {len(run.rounds)}, and gave way: {why} "
            "The files were reset to the best round so far. Do not repeat what failed."
        )
        self._record.say(f"{why} Next: {introduction(self.agent, self._settings)}", "warning")

    def _first_to_reset(self) -> int:
        return min(self._limited, key=lambda index: self._limited[index].resets_at or 0)


def unavailable(agent: Agent, report: Report) -> CannotProceed:
    remedy = f"{_OUTAGES[report.trouble or Trouble.MISSING][1]}, then `untilgreen resume`."
    return CannotProceed(_what_happened(agent, report), remedy, Outcome.AGENT_UNAVAILABLE)


def _what_happened(agent: Agent, report: Report) -> str:
    name = "The agent's command" if agent.name == "command" else agent.name
    what = f"{name} {_OUTAGES[report.trouble or Trouble.MISSING][0]}"
    if report.resets_at:
        moment = time.strftime("%Y-%m-%d %H:%M %Z", time.localtime(report.resets_at))
        return f"{what}, which resets at {moment}."
    return f"{what}: {one_line(report.detail, 200).rstrip('.')}." if report.detail else f"{what}."
