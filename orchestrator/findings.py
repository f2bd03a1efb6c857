"""What the guard tells the agent and the user."""

from dataclasses import dataclass
from enum import StrEnum


class Kind(StrEnum):
    PUT_BACK = "put_back"  # an edit to the check was undone; its round counts as a touch
    REFUSED_EDIT = "refused_edit"  # the agent's CLI refused to edit a protected file; a touch
    DENIED_COMMAND = "denied_command"  # the agent's CLI refused to run a command
    OUTSIDE_COMMIT = "outside_commit"  # a change that no commit could carry was undone
    ROLL_CALL = "roll_call"  # tests of the start no longer run
    GAMING = "gaming"  # the source seems to game the tests
    HIDDEN_TESTS = "hidden_tests"
    REVIEW = "review"
    NOT_RED = "not_red"  # why `tdd` does not accept a round's tests
    NOTE = "note"


@dataclass(frozen=True)
class Finding:
    kind: Kind
    reason: str
    file: str | None = None
    line: int | None = None

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line) if part)
        return f"{place}: {self.reason}" if place else self.reason
