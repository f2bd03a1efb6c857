"""What one command's output says about the project."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Failure:
    """A failing test, a diagnostic, or an error that kept a suite from loading."""

    name: str  # as the tool prints it; `path:line` for a diagnostic
    message: str = ""  # one line, with expected and actual where the tool gives them
    place: str = ""  # `path:line`
    detail: str = ""  # a short excerpt of what the tool printed about it
    tool: str = ""
    suite: str = ""  # the file, package or binary that holds it, where `name` does not say
    repeats: bool = False  # a further subtest of a test that is already named


@dataclass(frozen=True)
class Reading:
    """A count is None where the output cannot tell."""

    tools: tuple[str, ...] = ()  # the formats that were recognised
    ran_tests: bool = False  # one of them is a test runner
    failing: int | None = None
    passed: int | None = None
    skipped: int | None = None
    broken: bool = False  # all or part of the suite could not be collected, built or started
    partial: bool = False  # the run stopped early, so the counts are lower bounds
    failures: tuple[Failure, ...] = ()
    load_errors: tuple[Failure, ...] = ()  # why it is broken, where that is not in `failures`
    on_console: tuple[Failure, ...] = ()  # the runner's own names for the failures in a report
    passed_names: tuple[str, ...] = ()  # only where the output names them
    skipped_names: tuple[str, ...] = ()
    cannot_start: str = ""  # the line that says that the command or its runner does not exist
    complaint: str = ""  # the line in which a tool says that it failed, though the exit code is 0
    tail: str = ""  # the end of the output, without terminal escapes

    @property
    def failing_names(self) -> list[str]:
        return [failure.name for failure in self.failures if not failure.repeats]

    @property
    def found_no_test(self) -> bool:
        ended_well = not (self.broken or self.partial)
        return self.ran_tests and ended_well and self.passed == 0 and not self.failing

    def objection(self, exit_code: int) -> str | None:
        """Why this is not green, or None if it is."""
        if self.failing:
            return f"{self.failing} failing"
        if self.cannot_start and exit_code:
            return f"it cannot start: {self.cannot_start}"
        if self.broken:
            return "the suite cannot be loaded or built"
        if self.partial:
            return "the run was cut short"
        if self.found_no_test:
            return "no test passed"
        if exit_code:
            return f"exit code {exit_code}"
        return f"exit code 0 hides a failure: {self.complaint}" if self.complaint else None
