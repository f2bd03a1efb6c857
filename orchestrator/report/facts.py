"""Phrases that every view of a run shares."""

from orchestrator.guard.findings import Kind
from orchestrator.outcomes import Outcome
from orchestrator.record.model import Round, Run
from orchestrator.record.result import numbered_findings
from orchestrator.units import counted, dollars, duration

_TREND_LENGTH = 12


def state(run: Run, live: bool = False) -> str:
    return run.outcome or ("running" if live else "crashed")


def is_good(run: Run) -> bool:
    return run.outcome in (Outcome.GREEN, Outcome.ALREADY_GREEN)


def failing(one: Round) -> str:
    if one.verdict.failing is None:
        return "broken" if one.verdict.last.reading.broken else "red"
    return str(one.verdict.failing)


def trend(run: Run) -> str:
    """Such as "11 → 5 → 0"."""
    counts = [failing(one) for one in (run.start, *run.rounds) if one]
    if len(counts) > _TREND_LENGTH:
        counts[1 : 2 - _TREND_LENGTH] = ["…"]
    return " → ".join(counts)


def cost(run: Run, seconds: float | None = None) -> str:
    parts = [counted(run.agent_calls, "agent call"), duration(seconds or run.seconds)]
    if run.tokens is not None:
        parts.append(counted(run.tokens, "token"))
    if run.cost_usd is not None:
        parts.append(dollars(run.cost_usd))
    elif run.agent_calls and run.outcome:
        parts.append("price unknown")
    return ", ".join(parts)


def whereabouts(run: Run) -> str | None:
    if not run.result:
        return None
    shown = run.evidence
    judged = shown and shown.tree == run.result_tree
    what = (
        f"round {shown.number}, {counted(shown.added_lines, 'line')} added"
        if shown and judged
        else "the latest work"
    )
    place = f"on the branch {run.branch}" if run.branch else f"in the stash agent-stalled-{run.id}"
    return f"{what}, {place}"


def findings(run: Run) -> list[str]:
    lines = []
    for number, finding in numbered_findings(run):
        text = f"denied `{finding.reason}`" if finding.kind is Kind.DENIED_COMMAND else str(finding)
        lines.append(f"round {number}: {text}" if number else text)
    return lines
