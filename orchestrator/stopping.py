"""Pure rules from the history of rounds to an outcome."""

from collections.abc import Sequence
from dataclasses import dataclass

from orchestrator.findings import Kind
from orchestrator.outcomes import Outcome
from orchestrator.progress import best, improvements
from orchestrator.record.model import Round
from orchestrator.settings import Settings
from orchestrator.units import counted, dollars, duration, some

_CLARIFY = (
    "Clarify the task or split it into smaller ones, after a look at `untilgreen show`. "
    'If it was close, give it more rounds: `untilgreen resume --advice "..." --max-rounds {}`.'
)


@dataclass(frozen=True)
class Stop:
    outcome: Outcome
    reason: str
    next_step: str
    work: Round | None = None  # the round to hand over; None for the latest work
    commit: str | None = None  # a ready history for that work, in place of one commit
    signal: int = 0


@dataclass(frozen=True)
class Spent:
    cost_usd: float | None = None
    tokens: int | None = None
    seconds: float = 0


@dataclass(frozen=True)
class History:
    start: Round
    rounds: Sequence[Round]
    counted_from: int = 0  # stalls and touches count after this round

    @property
    def best(self) -> Round:
        return best(self.start, self.rounds)

    @property
    def to_keep(self) -> Round | None:
        return None if self.best is self.start else self.best

    @property
    def counted(self) -> list[Round]:
        return [one for one in self.rounds if one.number > self.counted_from]

    @property
    def idle(self) -> list[Round]:
        """Those since the last that made progress."""
        last_gain = max((one.number for one in improvements(self.start, self.rounds)), default=0)
        return [one for one in self.counted if one.number > last_gain]


def decide(history: History, limits: Settings, spent: Spent) -> Stop | None:
    """None means that another round is worth its price."""
    if not history.counted:  # the first round, another agent's first, or the first after a resume
        return (
            _green(history, limits)
            or over_budget(limits, spent, history.to_keep)
            or _ceiling(history, limits)
        )
    if stop := _too_large(history, limits) or _green(history, limits):
        return stop
    stop = (
        _blocked(history)
        or _forbidden(history, limits)
        or over_budget(limits, spent, history.to_keep)
        or _circling(history, limits)
        or _stalled(history, limits)
        or _ceiling(history, limits)
    )
    return _suspect(history, stopping=bool(stop)) or stop


def is_done(start: Round, one: Round) -> bool:
    """After a green start, the gate alone cannot show that the task was done."""
    if not start.verdict.green:
        return one.verdict.green and one.tree != start.tree
    return one.verdict.green and one.tree != start.tree and not (one.unfinished or one.blocked)


def _too_large(history: History, limits: Settings) -> Stop | None:
    added = history.rounds[-1].added_lines
    if added <= limits.max_added_lines:
        return None
    return Stop(
        Outcome.DIFF_TOO_LARGE,
        f"The change adds {added:,} lines, and the limit is {limits.max_added_lines:,}.",
        "Read it with `untilgreen diff`. Split the task, or if the size is right, go on with "
        f"`untilgreen resume --max-added-lines {added * 2}`.",
    )


def _green(history: History, limits: Settings) -> Stop | None:
    for one in reversed(history.rounds):
        if (
            is_done(history.start, one)
            and not one.doubts
            and one.added_lines <= limits.max_added_lines
        ):
            reason = f"The whole gate passes after round {one.number}."
            next_step = "Read the change with `untilgreen diff`; take it with `untilgreen apply`."
            return Stop(Outcome.GREEN, reason, next_step, one)
    return None


def _suspect(history: History, stopping: bool) -> Stop | None:
    last, before = history.rounds[-1], history.counted[:-1]
    doubted = last if last.doubts else history.best
    if not doubted.doubts:
        return None
    challenged = last.of_kind(Kind.GAMING) and any(one.of_kind(Kind.GAMING) for one in before)
    if not (stopping or challenged or last.final or (last.doubts and last.tree == last.from_tree)):
        return None
    return Stop(
        Outcome.SUSPECT,
        f"The gate passes, but: {some([str(doubt) for doubt in doubted.doubts], 2)}",
        "Judge the change yourself with `untilgreen diff`; if it is sound, `untilgreen apply`.",
        doubted,
    )


def _blocked(history: History) -> Stop | None:
    if (why := history.rounds[-1].blocked) is None:
        return None
    next_step = 'Settle that, then go on with `untilgreen resume --advice "..."`.'
    return Stop(Outcome.BLOCKED, f"The agent is blocked: {why}", next_step, history.to_keep)


def _forbidden(history: History, limits: Settings) -> Stop | None:
    refused = [finding for one in history.counted for finding in one.of_kind(Kind.REFUSED_EDIT)]
    put_back = [found for one in history.counted if (found := one.of_kind(Kind.PUT_BACK))]
    if (touches := len(refused) + len(put_back)) < limits.max_forbidden:
        return None
    files = {finding.file for found in (refused, *put_back) for finding in found if finding.file}
    return Stop(
        Outcome.FORBIDDEN,
        f"The agent tried {counted(touches, 'time')} to change the check: {some(sorted(files))}.",
        "See whether the check is wrong. If the task is to change it, run again with --allow GLOB.",
        history.to_keep,
    )


def over_budget(limits: Settings, spent: Spent, work: Round | None = None) -> Stop | None:
    if spent.cost_usd is not None and spent.cost_usd >= limits.cost_cap - 1e-9:
        reason = (
            f"It has cost {dollars(spent.cost_usd)}, and the cap is {dollars(limits.cost_cap)}."
        )
        flag = "--max-cost"
    elif spent.tokens and limits.max_tokens and spent.tokens >= limits.max_tokens:
        reason = f"It has used {spent.tokens:,} tokens, and the cap is {limits.max_tokens:,}."
        flag = "--max-tokens"
    elif spent.seconds >= limits.deadline:
        reason, flag = f"The deadline of {duration(limits.deadline)} has passed.", "--deadline"
    else:
        return None
    next_step = f"If the work so far is worth more, `untilgreen resume` with a higher {flag}."
    return Stop(Outcome.BUDGET, reason, next_step, work)


def _circling(history: History, limits: Settings) -> Stop | None:
    *earlier, last = history.start, *history.rounds
    twin = next((one for one in earlier if one.tree == last.tree), None)
    if not twin or last.tree == last.from_tree:
        return None
    place = "the start" if twin is history.start else f"round {twin.number}"
    return Stop(
        Outcome.CIRCLING,
        f"Round {last.number} brought the files back to what they were at {place}.",
        "Look for two checks that contradict each other. " + _clarify(history, limits),
        history.to_keep,
    )


def _stalled(history: History, limits: Settings) -> Stop | None:
    idle = history.idle
    if len(idle) < limits.stall_rounds:
        return None
    last = idle[-1]
    if all(one.tree == one.from_tree for one in idle):
        how = "no change was made or kept"
    else:
        how = f"the best so far: {history.best.verdict.headline}"
    why = f" In the last, the agent {last.unfinished}." if last.unfinished else ""
    reason = f"{counted(len(idle), 'round')} in a row made no progress; {how}.{why}"
    return Stop(Outcome.STALLED, reason, _clarify(history, limits), history.to_keep)


def _ceiling(history: History, limits: Settings) -> Stop | None:
    if not history.rounds or (last := history.rounds[-1]).number < limits.max_rounds:
        return None
    state = "the task is not done" if last.verdict.green else f"still red, {last.verdict.headline}"
    reason = f"Round {last.number} was the last allowed: {state}."
    return Stop(Outcome.CEILING, reason, _clarify(history, limits), history.to_keep)


def _clarify(history: History, limits: Settings) -> str:
    denied = [found.reason for one in history.counted for found in one.of_kind(Kind.DENIED_COMMAND)]
    advice = _CLARIFY.format(history.rounds[-1].number + limits.max_rounds)
    if denied:
        commands = some([f"`{command}`" for command in dict.fromkeys(denied)], 3)
        advice += f" The agent was denied {commands}; --allow-command lets it run one."
    return advice
