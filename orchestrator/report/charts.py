"""A run's figures by round, as bars."""

from collections.abc import Callable
from dataclasses import dataclass

from orchestrator.record.model import Round, Run
from orchestrator.report import facts
from orchestrator.units import dollars, duration

_MAX_LABELS = 7


@dataclass(frozen=True)
class Bar:
    position: int
    name: str
    text: str
    height: float | None  # from 0 to 1; None for an unknown figure
    labelled: bool
    chosen: bool  # the round that was handed over


@dataclass(frozen=True)
class Chart:
    title: str
    bars: list[Bar]


def charts_of(run: Run) -> list[Chart]:
    if not run.rounds:
        return []
    chosen = facts.handed_over(run)

    def chart(
        title: str,
        value: Callable[[Round], float | None],
        show: Callable[[float], str] = _short,
        start: Round | None = None,
    ) -> Chart:
        rounds = [*filter(None, [start]), *run.rounds]
        values = [value(one) for one in rounds]
        top, step = max(filter(None, values), default=1), -(-len(rounds) // _MAX_LABELS)
        anchor = next((index for index, one in enumerate(rounds) if one is chosen), 0)
        bars = [
            Bar(
                index,
                str(one.number or "start"),
                show(figure) if figure is not None else facts.failing(one) if start else "?",
                None if figure is None else figure / top,
                (index - anchor) % step == 0,
                one is chosen,
            )
            for index, (one, figure) in enumerate(zip(rounds, values, strict=True))
        ]
        return Chart(title, bars)

    if any(one.cost_usd is not None for one in run.rounds):
        cost = chart("Cost", lambda one: one.cost_usd, dollars)
    elif any(one.tokens is not None for one in run.rounds):
        cost = chart("Cost in tokens (price unknown)", lambda one: one.tokens)
    else:
        cost = chart("Cost in time (price unknown)", lambda one: one.agent_seconds, duration)
    return [
        chart("Failing", lambda one: one.verdict.failing, start=run.start),
        chart("Diff size, in lines added since the start", lambda one: one.added_lines),
        cost,
    ]


def _short(count: float) -> str:
    if count < 10_000:
        return f"{count:,.0f}"
    return f"{count / 1000:.0f}k" if count < 999_500 else f"{count / 10**6:.1f}M"
