"""A comparison's result, as `--json` prints it and as every other view shows it."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from statistics import fmean, median
from typing import Any

from orchestrator.agents.call import total
from orchestrator.compare import statistics
from orchestrator.compare.model import CUT_OFF, FORMAT, VALID, Contender, Plan, Slot, Trial
from orchestrator.compare.statistics import Greens, Pair
from orchestrator.compare.store import Comparison
from orchestrator.outcomes import CannotProceed, Outcome
from orchestrator.secrets import each_text
from orchestrator.settings import Settings
from orchestrator.units import counted, dollars, some

NOT_RUN = "not_run"
_LIMITS = {
    *("max_rounds", "stall_rounds", "max_added_lines", "max_forbidden", "max_tokens", "deadline"),
    *("round_timeout", "gate_timeout", "idle_timeout", "reviewer", "sandbox"),
}
Row = dict[str, Any]


def summarise(comparison: Comparison, stop: CannotProceed | None) -> dict[str, Any]:
    plan = comparison.plan
    rows = [trial_row(slot, trial) for slot, trial in comparison.trials()]
    ended = {agent.name: _ended(rows, agent) for agent in plan.agents}
    greens = {name: _greens(own) for name, own in ended.items()}
    pairs = statistics.pairs(greens, one_task=len(plan.tasks) == 1)
    missing = plan.size - sum(map(len, ended.values()))
    # To look after each trial and stop at a lead would find winners among equals.
    is_early = bool(missing) and not (stop and stop.outcome is Outcome.BUDGET)
    winner = None if is_early else statistics.winner(pairs)
    if not (stop or missing or any(greens.values())):
        remedy = "Correct that, then go on with `untilgreen compare --retry`."
        stop = CannotProceed("No trial gave a result.", remedy, Outcome.AGENT_UNAVAILABLE)
    agents = [_agent(one, ended[one.name], greens[one.name], plan) for one in plan.agents]
    about = {
        "format": FORMAT,
        "comparison": plan.id,
        "version": plan.version,
        "exit_code": stop.exit_code if stop else 0,
        "reason": stop.cause if stop else None,
        "next_step": _next_step(stop, missing, agents),
        "winner": winner,
        "conclusion": _conclusion(plan, pairs, winner, is_early),
        "notes": [*plan.left_out, *_notes(agents, ended), *_untold_cost(rows)],
        "planned": plan.size,
        "not_run": missing,
        "cost_usd": total(*(row["cost_usd"] for row in rows)),
        "budget_usd": plan.budget,
        "folder": str(comparison.folder),
        "limits": Settings(**plan.tasks[0].settings).model_dump(include=_LIMITS)
        | {"max_cost": plan.cost_cap},
        "agents": agents,
        "test": "fisher_exact" if len(plan.tasks) == 1 else "paired_permutation",
        "pairs": [vars(pair) for pair in pairs],
        "tasks": [task.model_dump() for task in plan.tasks],
    }
    return {**each_text(about, comparison.secrets.mask), "results": rows}


def trial_row(slot: Slot, trial: Trial | None) -> Row:
    place = {"task": slot.task.name, "agent": slot.agent.name, "repeat": slot.repeat}
    known = trial or Trial(outcome=NOT_RUN, reason="")
    return {
        "number": slot.number,
        **place,
        "valid": known.is_valid,
        "green": known.is_green if known.is_valid else None,
        "rounds": len(known.rounds) if known.agent_calls is not None else None,
        **known.model_dump(exclude={"format", "rounds"}),
    }


def _ended(rows: list[Row], agent: Contender) -> list[Row]:
    own = (row for row in rows if row["agent"] == agent.name)
    return [row for row in own if row["outcome"] not in (NOT_RUN, CUT_OFF)]


def _greens(rows: list[Row]) -> Greens:
    greens = defaultdict(list)
    for row in rows:
        if row["valid"]:
            greens[row["task"]].append(row["green"])
    return greens


def _agent(agent: Contender, rows: list[Row], greens: Greens, plan: Plan) -> dict[str, Any]:
    valid = [row for row in rows if row["valid"]]
    green = sum(row["green"] for row in valid)

    def known(key: str, among: Iterable[Row] = valid) -> list[Any]:
        return [row[key] for row in among if row[key] is not None]

    def mean(key: str) -> float | None:
        return fmean(values) if (values := known(key)) else None

    cost, seconds = mean("cost_usd"), known("seconds")
    ks = sorted({*range(1, min(plan.trials, 10) + 1), plan.trials})
    return {
        "name": agent.name,
        "trials": len(rows),
        "valid_trials": len(valid),
        "green": green,
        "infrastructure_errors": len(rows) - len(valid),
        "rate": statistics.rate(greens),
        "interval": statistics.interval(greens, one_task=len(plan.tasks) == 1),
        "pass_at_k": {str(k): statistics.pass_at(k, greens) for k in ks},
        "mean_rounds": mean("rounds"),
        "median_seconds": median(seconds) if seconds else None,
        "mean_tokens": mean("tokens"),
        "mean_cost_usd": cost,
        "cost_per_green_usd": cost * len(valid) / green if green and cost is not None else None,
        "mean_added_lines": mean("added_lines"),
        "guard_rate": mean("guard_stepped_in"),
        "outcomes": dict(Counter(row["outcome"] for row in rows)),
        "versions": sorted(set(known("agent_version", rows))),
        "models": sorted(set(known("model", rows))),
        "spec": agent.spec,
        "settings": plan.tasks[0].settings.get("agents", {}).get(agent.family, {}),
    }


def _conclusion(plan: Plan, pairs: list[Pair], winner: str | None, is_early: bool) -> str:
    one_task = len(plan.tasks) == 1
    scope = " The result holds for this task only." if one_task else ""
    if is_early:
        return f"No winner. None is named before all trials have run.{scope}"
    if not pairs:
        return f"No winner. Fewer than two agents have a valid trial.{scope}"
    test = "Fisher's exact test" if one_task else f"paired by task over {len(plan.tasks)} tasks"
    test += ", with Holm's correction" if len(pairs) > 1 else ""
    if winner:
        own = [pair for pair in pairs if winner in (pair.first, pair.second)]
        others = some([pair.second if pair.first == winner else pair.first for pair in own])
        p_value = max(pair.adjusted_p_value for pair in own)
        evidence = f"p = {p_value:.2g}, {test}"
        return f"{winner} wins. It is green more often than {others} ({evidence}).{scope}"
    if plan.shortfall:
        scope += f" {plan.shortfall}"
    return f"No winner. The trials do not show that one agent is the best ({test}).{scope}"


def _notes(agents: list[dict[str, Any]], ended: dict[str, list[Row]]) -> Iterable[str]:
    for agent in agents:
        name = agent["name"]
        if apart := [row["reason"] for row in ended[name] if row["outcome"] not in VALID]:
            reason = Counter(apart).most_common(1)[0][0]
            yield f"{counted(len(apart), 'trial')} of {name} counted apart: {reason}"
        for key in ("versions", "models"):
            if len(agent[key]) > 1:
                yield f"{name} ran with several {key}: {some(agent[key])}."


def _untold_cost(rows: list[Row]) -> Iterable[str]:
    if (more := sum(row["charged_usd"] - (row["cost_usd"] or 0) for row in rows)) > 1e-6:
        yield f"Attempts that were repeated or told no cost may add up to {dollars(more)}."


def _next_step(stop: CannotProceed | None, missing: int, agents: list[Row]) -> str | None:
    if stop and stop.remedy:
        return stop.remedy
    if missing:
        return f"Run the other {counted(missing, 'trial')} with `untilgreen compare --resume`."
    if any(agent["infrastructure_errors"] for agent in agents):
        return "`untilgreen compare --retry` runs the trials that were counted apart again."
    return None
