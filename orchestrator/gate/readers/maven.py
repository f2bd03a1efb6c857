"""Maven with Surefire or Failsafe. Each module's results are a run."""

import re

from orchestrator.gate.readers.base import EXPLAINED, Reader, on
from orchestrator.gate.readers.excerpts import labelled_numbers, shortened

LEVEL = r"(?:\[(?:INFO|WARNING|ERROR)\] )"


class Maven(Reader):
    tool = "maven"
    announced = True
    tests_skipped = False

    def reset(self) -> None:
        self.listing = False
        self.traces: dict[str, str] = {}
        self.compile_errors: set[str] = set()

    @on(rf"{LEVEL}? T E S T S$")
    def start(self) -> None:
        """It opens the run, and so hides what the tests print."""

    @on(rf"{LEVEL}?(?!Tests run)(\S.*?) (?:--| )? ?Time elapsed: .*<<< (?:FAILURE|ERROR)!$")
    def trace(self, test: str) -> None:
        if len(self.traces) < EXPLAINED:
            self.traces[_method(test)] = shortened(self.following(r"\[|$"))

    @on(r"\[(?:ERROR|WARNING)\] (Failures|Errors|Flakes): *$")
    def list_title(self, title: str) -> None:
        self.listing = title != "Flakes"

    @on(
        r"\[ERROR\] (?:  (?!Run \d)|(?=\S+(?:\(.*\))?\n\[\w+\]   Run 1))([\w.$]+)(\S*) ?(.*)", False
    )
    def listed(self, name: str, place: str, message: str) -> None:
        if self.listing:
            first_run = r"\[\w+\]   Run 1: \S+ (.*)"
            if not message and (first := re.match(first_run, self.following(r"\s"))):
                message = first[1]
            self.fail(name, self.traces.get(_method(name), place), message.removeprefix("» "))

    @on(rf"{LEVEL}?(Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+(?:, Flakes: \d+)?)$")
    def summary(self, totals: str) -> None:
        counts = labelled_numbers(totals)
        failing = counts["failures"] + counts["errors"]
        self.run.count(
            failing, counts["tests run"] - failing - counts["skipped"], counts["skipped"]
        )
        self.end_run()

    @on(r"\[ERROR\] (\S+\.(?:java|kt)):\[(\d+),\d+\] (.*)")
    def compile_error(self, file: str, line: str, message: str) -> None:
        error = f"{file}:{line} {message}"  # each is printed twice
        if error not in self.compile_errors and len(self.compile_errors) < EXPLAINED:
            self.compile_errors.add(error)
            self.blame(f"{file}:{line}", self.following(r"\["), message, f"{file}:{line}")

    @on(r"\[ERROR\] Failed to execute goal.* on project (\S+): (?:Compilation|Could not resolve)")
    def not_built(self, module: str) -> None:
        self.run.unloaded += 1
        if not self.run.load_errors:
            self.blame(module)

    @on(r"\[INFO\] \S.* \.* ?SKIPPED$|\[ERROR\] .*The forked VM terminated", opens=False)
    def stopped(self) -> None:
        self.sure.partial = self.sure.crashed = True

    @on(r"\[INFO\] (?:(No tests to run)|Tests are skipped)\.", opens=False)
    def nothing_ran(self, none_exist: str) -> None:
        self.tests_skipped = not none_exist
        if none_exist:
            self.end_run()

    @on(r"\[INFO\] --- (?:maven-)?(?:jar|war)\b", opens=False)
    def packaging(self) -> None:
        self.tests_skipped = False  # a build, which was not meant to test

    def finish(self) -> None:
        if self.run.unloaded or self.tests_skipped:
            self.end_run()


def _method(test: str) -> str:
    """`Class.method`, from `method(package.Class)` or `package.Class.method`."""
    old = re.fullmatch(r"(\w+)\(([\w.$]+\.\w+)\)", test.strip())
    return ".".join((f"{old[2]}.{old[1]}" if old else test.strip()).split(".")[-2:])
