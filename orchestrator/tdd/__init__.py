"""`untilgreen tdd`: red tests, a pause for a person, green, and one round of refactoring."""

import re
from dataclasses import replace

from orchestrator import loop
from orchestrator.gate.verdict import StageResult, Verdict
from orchestrator.guard import names
from orchestrator.opening import gate_the_start, stop_if_tried
from orchestrator.outcomes import CannotProceed, Outcome
from orchestrator.record.model import Round
from orchestrator.session import Session
from orchestrator.stopping import Stop
from orchestrator.tdd.green import play_green, refactor
from orchestrator.tdd.history import phase_commits
from orchestrator.tdd.reasons import why_not_red
from orchestrator.tdd.red import RedJob
from orchestrator.tdd.state import State, Step
from orchestrator.units import counted

_NO_TEST_FOLDER = re.compile(
    r"file or directory not found|Start directory is not importable|Could not find '"
    r"|No test files found|matched no packages|no packages to test"
)
_HOW_TO_GO_ON = (
    'Go on with `untilgreen approve`, or send them back with `untilgreen approve --comment "..."`. '
    "To edit them first, bring them into your files with `untilgreen apply`."
)


def play_tdd(session: Session) -> Stop:
    """Each step saves the next one, so that `resume` goes on where the run was."""
    state, start = State.of(session.run), _green_start(session)
    if state.step is Step.RED and (stop := _play_red(session, state, start)):
        return stop
    if state.step is Step.PAUSE:
        return _pause(session, state, start.verdict)
    # The record keeps too little of a verdict for the guard, and a person may have edited.
    state.tests.verdict = session.judge.check(state.tests.tree, "the approved tests")
    if state.step is Step.APPROVED:
        if objections := why_not_red(session, start.verdict, state.tests):
            state.go_to(Step.PAUSE, session)
            return _pause(session, state, start.verdict, objections[0])
        state.go_to(Step.GREEN, session)
    if state.step is Step.GREEN:
        stop = play_green(session, state.tests)
        if stop.outcome is not Outcome.GREEN or not stop.work:
            return stop
        state.green_round, state.refactor_after = stop.work.number, len(session.run.rounds)
        state.go_to(Step.REFACTOR, session)
    return refactor(session, state)


def _green_start(session: Session) -> Round:
    def has_no_test_yet(stage: StageResult) -> bool:
        files = session.trees.files(session.workspace.base)
        ours = (path for path in files if path.startswith(session.repo.subfolder))
        lacks_folder = _NO_TEST_FOLDER.search(stage.reading.tail)
        return stage.reading.found_no_test or bool(
            lacks_folder and not any(map(names.named_as_test, ours))
        )

    start = gate_the_start(session, excused=has_no_test_yet)
    if not (start.verdict.green or has_no_test_yet(start.verdict.last)):
        raise CannotProceed(
            f"`tdd` starts from a green gate, and this one is red: {start.verdict.headline}.",
            "Repair it first, with `untilgreen run`.",
            Outcome.GATE_UNUSABLE,
        )
    return start


def _play_red(session: Session, state: State, start: Round) -> Stop | None:
    if state.red:  # sent back
        state.red.verdict = session.judge.check(state.red.tree)
    stop = stop_if_tried(session, start) or loop.play(RedJob(session, start, state.red or start))
    if stop.outcome is not Outcome.GREEN or not stop.work:
        return replace(stop, reason=f"No red tests. {stop.reason}")
    accepted = session.run.rounds[stop.work.number - 1]
    state.red = accepted.model_copy(update={"number": len(session.run.rounds), "findings": []})
    session.run.latest = accepted.commit
    state.go_to(Step.APPROVED if state.skip_pause else Step.PAUSE, session)
    return None


def _pause(session: Session, state: State, start: Verdict, objection: str = "") -> Stop:
    if objection:
        reason = f"The tests cannot be approved as they are: {objection}."
        next_step = "Correct them in your files, then `untilgreen approve` again."
    else:
        reason, next_step = _count(state.tests.verdict, start), _HOW_TO_GO_ON
    commit = phase_commits(session, state.tests)
    return Stop(Outcome.AWAITING_APPROVAL, reason, next_step, state.tests, commit)


def _count(red: Verdict, start: Verdict) -> str:
    before = sum(stage.reading.passed or 0 for stage in start.stages if stage.name == red.last.name)
    already = max((red.last.reading.passed or 0) - before, 0)
    failing = counted(red.failing, "new test") if red.failing else "The new tests"
    return f"{failing} failed, as intended" + f"; {already:,} passed already" * bool(already) + "."
