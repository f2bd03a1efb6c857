"""The gate before round 1, and every reason to stop before an agent is paid."""

from collections.abc import Callable

from orchestrator import process
from orchestrator.findings import Finding, Kind
from orchestrator.gate.ties import tie_to_checkout
from orchestrator.gate.verdict import StageResult, Verdict
from orchestrator.outcomes import CannotProceed, Outcome
from orchestrator.record import tried
from orchestrator.record.model import Round
from orchestrator.session import Session
from orchestrator.stopping import Stop
from orchestrator.text import one_line
from orchestrator.units import duration, some

_SHARED_STATE = "look for state that tests share"


def gate_the_start(
    session: Session, excused: Callable[[StageResult], bool] = lambda _stage: False
) -> Round:
    """Raises if the gate cannot be used. An `excused` stage lacks only what the run will write."""
    run, tree = session.run, session.workspace.base
    session.record.say(f"Gate: {session.plan}")
    if missing := session.gate.missing_program():
        raise _cannot_start(session, missing[0].label, f"there is no `{missing[1]}`")
    verdict = session.judge.check(tree)
    start = Round(number=0, commit=str(run.base), tree=tree, verdict=verdict)
    start.gate_seconds = verdict.seconds
    run.start = start
    session.record.save()
    session.record.say(f"Start: {verdict.headline} ({duration(verdict.seconds)})")
    _require_usable(session, verdict, excused(verdict.last))
    return start


def _require_usable(session: Session, verdict: Verdict, is_excused: bool = False) -> None:
    stage = verdict.last
    if stage.cannot_start and not is_excused:
        raise _cannot_start(session, stage.name, stage.cannot_start)
    if stage.reading.found_no_test and not is_excused:
        raise CannotProceed(
            f"The gate `{stage.name}` found no test to run.",
            "Check its folder and its filters, or name another with --gate.",
            Outcome.GATE_UNUSABLE,
        )
    if not session.settings.in_place and (
        tie := tie_to_checkout(session.repo, session.gate, verdict)
    ):
        raise CannotProceed(
            f"The gate would not check the private copy alone: {tie}.",
            "Use paths within the repo, give a `setup` command that installs the copy, "
            "or use --in-place.",
            Outcome.GATE_UNUSABLE,
        )


def _cannot_start(session: Session, stage: str, why: str) -> CannotProceed:
    remedy = "Install what it needs, or correct --gate."
    if not session.settings.in_place:
        remedy += " If it works in your checkout, give a `setup` command or use --in-place."
    cause = f"The gate `{stage}` cannot start: {one_line(why).rstrip('.')}."
    return CannotProceed(cause, remedy, Outcome.GATE_UNUSABLE)


def stop_before_any_agent(session: Session, start: Round) -> Stop | None:
    run = session.run
    if run.agent_calls:  # resumed
        return None
    if start.verdict.green and not run.task:
        reason = "The whole gate passes, and there is no task."
        return Stop(Outcome.ALREADY_GREEN, reason, "Nothing to do.")
    if stop := stop_if_tried(session, start):
        return stop
    return None if start.verdict.green else _rule_out_flakiness(session, start)


def stop_if_tried(session: Session, start: Round) -> Stop | None:
    run = session.run
    if run.agent_calls:  # resumed
        return None
    run.fingerprint = tried.fingerprint(start, run)
    if session.settings.skip_repeats and (earlier := tried.look_up(session.record.store, run)):
        return Stop(
            Outcome.REPEAT,
            f"This tree and these failures were already tried: {earlier}.",
            "Take or fix that result, change the task, or run without --skip-repeats.",
        )
    return None


def _rule_out_flakiness(session: Session, start: Round) -> Stop | None:
    first = start.verdict
    red = first.last
    if red.reading.broken or str(red.objection).startswith(
        (process.TIMED_OUT, process.TOO_MUCH_OUTPUT)
    ):
        return None
    session.record.say("Gate: the failures once more, in case they are flaky")
    alone = session.judge.rerun_alone(first)
    if alone and alone.objection:
        steady = set(alone.reading.failing_names)
        if steady and (others := [name for name in first.failing_names if name not in steady]):
            reason = f"{some(others, 10)} passed alone, so they depend on test order or are flaky"
            session.run.findings.append(Finding(Kind.NOTE, f"{reason}: {_SHARED_STATE}"))
        return None
    again = session.judge.check(start.tree, "all of it once more" if alone else "", again=True)
    names = some(first.failing_names, 10) or red.name
    if again.green and not session.run.task:
        reason = f"Flaky: {names} failed, then passed with no change."
        return Stop(Outcome.FLAKY, reason, "Make them steady; `untilgreen gate --repeat 10` helps.")
    start.verdict, notes = again, session.run.findings
    if again.green or len(again.stages) > len(first.stages):
        notes.append(Finding(Kind.NOTE, f"{names} failed once, then passed with no change"))
    elif alone:
        reason = f"{names} pass alone but fail in the whole suite, so they depend on test order"
        notes.append(Finding(Kind.NOTE, f"{reason}: {_SHARED_STATE}"))
    _require_usable(session, again)
    return None
