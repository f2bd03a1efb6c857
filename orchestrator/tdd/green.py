"""The phases after the pause: the implementation, and one round of refactoring."""

import re
from dataclasses import replace

from orchestrator import loop, process
from orchestrator.findings import Kind
from orchestrator.guard import names
from orchestrator.job import Job
from orchestrator.outcomes import CannotProceed, Outcome
from orchestrator.prompt import Phase, round_prompt
from orchestrator.record.model import Round
from orchestrator.session import Session
from orchestrator.stopping import Stop
from orchestrator.tdd.files import roles_in
from orchestrator.tdd.history import phase_commits
from orchestrator.tdd.phases import GREEN, REFACTOR
from orchestrator.tdd.state import State
from orchestrator.text import one_line
from orchestrator.units import some

_FROZEN = "put back, because the approved tests are frozen"
_IF_A_TEST_IS_WRONG = (
    "If a test is wrong, `untilgreen apply`, correct it and `untilgreen approve`, or have it "
    'corrected with `untilgreen approve --comment "..."`. '
    'If not, `untilgreen resume --advice "..."`.'
)


class FrozenJob(Job):
    """Rounds in which the tests of `start` are the check."""

    def __init__(self, session: Session, start: Round, phase: Phase) -> None:
        super().__init__(session, start)
        self.phase, self._wording = phase.name, phase
        roles, settings = roles_in(session.trees, self.run, start.tree), session.settings
        changes = session.trees.changes(session.workspace.base, start.tree)
        self._tests = [c.path for c in changes if c.new and roles.is_test(c.path)]
        tests = [_as_glob(path) for path in self._tests]
        frozen = {"allow": [*settings.allow, *(f"!{glob}" for glob in tests)]}
        # A linter that runs after the tests has not seen them yet, and the guard lets it be obeyed.
        if not roles.gate.runs(names.CHECKERS):
            frozen["protect"] = [*settings.protect, *tests]
        session.judge.guard_from(start.tree, settings.model_copy(update=frozen))

    def prompt(self) -> str:
        return round_prompt(self.run, self.start, self.current, self.session.memory, self._wording)

    def look_again(self, played: Round) -> None:
        played.findings = [
            replace(one, reason=_FROZEN)
            if one.kind is Kind.PUT_BACK and one.file in self._tests
            else one
            for one in played.findings
        ]
        super().look_again(played)


def _as_glob(path: str) -> str:
    return "/" + re.sub(r"[\[\]*?\\]", r"\\\g<0>", path)


def play_green(session: Session, red: Round) -> Stop:
    job = FrozenJob(session, red, GREEN)
    if not (job.history.rounds or job.has_rounds_left):
        more = 2 * session.settings.max_rounds
        reason = f"Round {red.number} was the last allowed: the tests are red, and no more is done."
        return Stop(Outcome.CEILING, reason, f"`untilgreen resume --max-rounds {more}`.", red)
    stop = loop.play(job)
    return replace(stop, next_step=_IF_A_TEST_IS_WRONG) if stop.outcome is Outcome.BLOCKED else stop


def refactor(session: Session, state: State) -> Stop:
    """Whatever goes wrong here, the green work stands."""
    run = session.run
    green = run.rounds[state.green_round - 1]
    why_not = None if run.rounds[state.refactor_after :] else _play_refactoring(session, green)
    last = run.rounds[-1]
    why_not = why_not or _why_dropped(session, green, last)
    if why_not:
        told = f"No refactoring: {why_not}."
    else:
        told = (
            f"Refactored {some(last.changed, 3)}: {one_line(last.last_words) or 'no reason given'}"
        )
    work = green if why_not else last
    return Stop(
        Outcome.GREEN,
        f"The whole gate passes after round {work.number}. {told}",
        "Read the change with `untilgreen diff`; take it with `untilgreen apply`.",
        work,
        phase_commits(session, state.tests, green, None if why_not else last),
    )


def _play_refactoring(session: Session, green: Round) -> str | None:
    """Why there was no such round, if there was none."""
    try:
        start = green.model_copy(update={"verdict": session.judge.check(green.tree)})
        job = FrozenJob(session, start, REFACTOR)
        if job.is_over_budget or not job.has_rounds_left:
            return f"no {'budget' if job.is_over_budget else 'round'} was left for it"
        process.raise_if_interrupted()
        job.record(job.judge_turn(job.take_turn()))
    except CannotProceed as error:
        if error.outcome is not Outcome.BUDGET:
            raise
        return "the deadline passed"
    return None


def _why_dropped(session: Session, green: Round, played: Round) -> str | None:
    if played.unfinished:
        return f"the agent {played.unfinished}"
    if played.tree == green.tree:
        return "the agent changed nothing"
    if not played.verdict.green:
        return f"it was dropped, because it turned the gate red ({played.verdict.headline})"
    if played.added_lines > session.settings.max_added_lines:
        return "it was dropped, because it made the change too large"
    if doubt := next(iter(played.doubts), played.blocked):
        return f"it was dropped ({doubt})"
    return None
