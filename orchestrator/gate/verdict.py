"""What a run of the gate found."""

from dataclasses import dataclass

from orchestrator.gate.reading import Reading


@dataclass(frozen=True)
class StageResult:
    name: str
    command: str
    exit_code: int
    seconds: float
    reading: Reading
    objection: str | None  # why the stage is red; None when it is green
    log: str = ""  # the file that holds its output, cut to its start and end if long
    produced: tuple[str, ...] = ()  # the files that it made, from the gate's folder
    narrowed: bool = False  # only the tests that were failing were run

    @property
    def cannot_start(self) -> str:
        """The reason, if the command or its runner does not exist."""
        if self.exit_code in (126, 127) and not self.reading.tools:
            return self.reading.cannot_start or f"exit code {self.exit_code}"
        return self.reading.cannot_start if self.exit_code else ""

    @property
    def is_unusable(self) -> bool:
        return bool(self.cannot_start) or self.reading.found_no_test


@dataclass(frozen=True)
class Verdict:
    """The stages that ran, in order. Only the last can be red."""

    stages: tuple[StageResult, ...]

    @property
    def last(self) -> StageResult:
        return self.stages[-1]

    @property
    def green(self) -> bool:
        return self.last.objection is None

    @property
    def failing(self) -> int | None:
        return 0 if self.green else self.last.reading.failing

    @property
    def failing_names(self) -> list[str]:
        return self.last.reading.failing_names

    @property
    def seconds(self) -> float:
        return sum(stage.seconds for stage in self.stages)

    @property
    def headline(self) -> str:
        return f"{self.last.name}: {self.last.objection}" if self.last.objection else "green"
