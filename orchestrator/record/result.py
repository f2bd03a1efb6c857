"""The result that `--json` prints. Users' scripts rely on its fields."""

from typing import Any

from orchestrator.findings import Finding, Kind
from orchestrator.outcomes import CannotProceed
from orchestrator.record.model import FORMAT, Round, Run

_COPIED = (
    *("outcome", "exit_code", "reason", "next_step", "base", "result", "branch", "stash"),
    *("best_round", "agent_calls", "cost_usd", "tokens", "task", "gate", "models"),
    *("pull_request", "applied"),
)


def numbered_findings(run: Run) -> list[tuple[int | None, Finding]]:
    in_rounds = [(one.number, finding) for one in run.rounds for finding in one.findings]
    return [*in_rounds, *((None, finding) for finding in run.findings)]


def failed_run(error: CannotProceed) -> Run:
    """Stands for a run that could not begin, and so has no record."""
    ending = {"outcome": error.outcome, "exit_code": error.exit_code}
    return Run.model_validate({"id": "", "reason": error.cause, "next_step": error.remedy} | ending)


def result_of(run: Run) -> dict[str, Any]:
    findings = numbered_findings(run)
    denied = [finding.reason for _, finding in findings if finding.kind is Kind.DENIED_COMMAND]
    return {
        "format": FORMAT,
        "run": run.id or None,
        **{field: getattr(run, field) for field in _COPIED},
        "seconds": round(run.seconds, 3),
        "failing_at_start": run.start.verdict.failing if run.start else None,
        "findings": [{**vars(finding), "round": number} for number, finding in findings],
        "denied_commands": list(dict.fromkeys(denied)),
        "rounds": [_round(one) for one in run.rounds],
    }


def _round(one: Round) -> dict[str, Any]:
    return {
        "number": one.number,
        "commit": one.commit,
        "failing": one.verdict.failing,
        "added_lines": one.added_lines,
        "agent_seconds": round(one.agent_seconds, 3),
        "gate_seconds": round(one.gate_seconds, 3),
        "agent": one.agent,
        "green": one.verdict.green,
        "stage": None if one.verdict.green else one.verdict.last.name,
        "narrowed": one.verdict.last.narrowed,
        "cost_usd": one.cost_usd,
        "tokens": one.tokens,
        **({"phase": one.phase} if one.phase else {}),
    }
