"""Where a `tdd` run stands. It is saved in the run's record."""

from enum import StrEnum
from typing import Self

from pydantic import BaseModel

from orchestrator.record.model import Round, Run
from orchestrator.session import Session


class Step(StrEnum):
    RED = "red"
    PAUSE = "pause"
    APPROVED = "approved"  # but not yet checked with the person's edits
    GREEN = "green"
    REFACTOR = "refactor"


class State(BaseModel):
    step: Step = Step.RED
    skip_pause: bool = False
    red: Round | None = None  # its number is that of the last round before the present phase
    green_round: int = 0
    refactor_after: int = 0  # a round with a higher number is the refactoring

    @classmethod
    def of(cls, run: Run) -> Self:
        return cls.model_validate(run.extra)

    @property
    def tests(self) -> Round:
        """The red tests, at any step after the first."""
        assert self.red
        return self.red

    def go_to(self, step: Step, session: Session) -> None:
        self.step = step
        session.run.extra = self.model_dump()
        session.record.save()
