"""How a run can end, and the one error that ends a command on purpose."""

from enum import StrEnum


class Outcome(StrEnum):
    GREEN = "green"
    ALREADY_GREEN = "already_green"
    FAULT = "fault"
    CEILING = "ceiling"
    STALLED = "stalled"
    DIFF_TOO_LARGE = "diff_too_large"
    FORBIDDEN = "forbidden"
    CIRCLING = "circling"
    BUDGET = "budget"
    BLOCKED = "blocked"
    SUSPECT = "suspect"
    FLAKY = "flaky"
    REPEAT = "repeat"
    AWAITING_APPROVAL = "awaiting_approval"
    BAD_INPUT = "bad_input"
    AGENT_UNAVAILABLE = "agent_unavailable"
    LOCKED = "locked"
    GATE_UNUSABLE = "gate_unusable"
    INTERRUPTED = "interrupted"


EXIT_CODES = {
    Outcome.GREEN: 0,
    Outcome.ALREADY_GREEN: 0,
    Outcome.FAULT: 1,
    Outcome.CEILING: 2,
    Outcome.STALLED: 3,
    Outcome.DIFF_TOO_LARGE: 4,
    Outcome.FORBIDDEN: 5,
    Outcome.CIRCLING: 6,
    Outcome.BUDGET: 7,
    Outcome.BLOCKED: 8,
    Outcome.SUSPECT: 9,
    Outcome.FLAKY: 10,
    Outcome.REPEAT: 11,
    Outcome.AWAITING_APPROVAL: 12,
    Outcome.BAD_INPUT: 64,
    Outcome.AGENT_UNAVAILABLE: 69,
    Outcome.LOCKED: 75,
    Outcome.GATE_UNUSABLE: 78,
    Outcome.INTERRUPTED: 128,  # plus the signal's number
}
NOTHING_TO_DO = (Outcome.ALREADY_GREEN, Outcome.REPEAT, Outcome.LOCKED)  # silent under --quiet


class CannotProceed(Exception):
    """An expected reason to give up, with its cause and its remedy for the user."""

    def __init__(
        self, cause: str, remedy: str, outcome: Outcome = Outcome.BAD_INPUT, signal: int = 0
    ) -> None:
        super().__init__(cause)
        self.cause = cause
        self.remedy = remedy
        self.outcome = outcome
        self.signal = signal
        self.exit_code = EXIT_CODES[outcome] + signal
