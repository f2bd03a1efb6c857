"""An agent's figures in words, for the terminal and the page alike."""

from collections.abc import Callable
from typing import Any

from orchestrator.units import dollars, duration

UNKNOWN = "-"


def percent(share: float) -> str:
    return f"{share:.0%}"


def figures(agent: dict[str, Any]) -> dict[str, str]:
    def shown(value: Any, form: Callable[[Any], str]) -> str:
        return UNKNOWN if value is None else form(value)

    k, chance = list(agent["pass_at_k"].items())[-1]
    return {
        "Green": f"{agent['green']} of {agent['valid_trials']}",
        "Green rate": shown(agent["rate"], percent),
        "95% interval": shown(agent["interval"], lambda ends: " to ".join(map(percent, ends))),
        f"pass@{k}": shown(chance, percent),
        "Counted apart": str(agent["infrastructure_errors"]),
        "Mean rounds": shown(agent["mean_rounds"], "{:.1f}".format),
        "Median time": shown(agent["median_seconds"], duration),
        "Mean tokens": shown(agent["mean_tokens"], "{:,.0f}".format),
        "Mean cost": shown(agent["mean_cost_usd"], dollars),
        "Cost per green": shown(agent["cost_per_green_usd"], dollars),
        "Mean lines added": shown(agent["mean_added_lines"], "{:,.0f}".format),
        "Guard stepped in": shown(agent["guard_rate"], percent),
    }
