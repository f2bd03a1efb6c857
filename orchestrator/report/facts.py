"""Phrases that every view of a run shares."""

import re

from orchestrator.findings import Finding, Kind
from orchestrator.gate.verdict import StageResult
from orchestrator.outcomes import Outcome
from orchestrator.record.model import Round, Run
from orchestrator.record.result import numbered_findings
from orchestrator.text import printable
from orchestrator.units import counted, dollars, duration

_TREND_LENGTH = 12


def state(run: Run, live: bool = False) -> str:
    return run.outcome or ("running" if live else "crashed")


def heading(run: Run, live: bool = False) -> str:
    return state(run, live).replace("_", " ").capitalize()


def is_good(run: Run) -> bool:
    return run.outcome in (Outcome.GREEN, Outcome.ALREADY_GREEN)


def reason(run: Run, live: bool = False) -> str:
    return run.reason or ("" if live else "The run was killed before it could end.")


def next_step(run: Run, live: bool = False) -> str | None:
    return run.next_step or (None if live else "Go on with `untilgreen resume`.")


def split_code(text: str) -> list[str]:
    """Words and `code` in turn, beginning with words."""
    return re.split(r"`([^`\n]+)`", printable(text))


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


def handed_over(run: Run) -> Round | None:
    """None where the result is work that the gate never saw."""
    shown = run.evidence
    return shown if run.result and shown and shown.tree == run.result_tree else None


def whereabouts(run: Run) -> str | None:
    if not run.result:
        return None
    shown = handed_over(run)
    what = (
        f"round {shown.number}, {counted(shown.added_lines, 'line')} added"
        if shown
        else "the latest work"
    )
    place = f"on the branch {run.branch}" if run.branch else f"in the stash agent-stalled-{run.id}"
    return f"{what}, {place}"


def finding(found: Finding) -> str:
    return f"denied `{found.reason}`" if found.kind is Kind.DENIED_COMMAND else str(found)


def findings(run: Run) -> list[str]:
    return [
        f"round {number}: {finding(found)}" if number else finding(found)
        for number, found in numbered_findings(run)
    ]


def round_figures(one: Round) -> str:
    spent = dollars(one.cost_usd) if one.cost_usd is not None else None
    time = duration(one.agent_seconds + one.gate_seconds)
    return " · ".join(filter(None, [one.phase, one.agent, time, spent]))


def stage_figures(stage: StageResult) -> str:
    counts = {"passed": stage.reading.passed, "skipped": stage.reading.skipped}
    parts = [f"{count:,} {word}" for word, count in counts.items() if count]
    narrowed = ["only the tests that were failing"] if stage.narrowed else []
    return ", ".join([*parts, *narrowed, duration(stage.seconds)])
