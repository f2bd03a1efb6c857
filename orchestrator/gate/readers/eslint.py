"""ESLint's default format. Warnings count only where they fail the run."""

from orchestrator.gate.readers.base import Reader, on
from orchestrator.gate.readers.tally import Kept
from orchestrator.gate.reading import Failure


class Eslint(Reader):
    tool = "eslint"
    runs_tests = owns_output = False

    def reset(self) -> None:
        self.file = ""
        self.is_standard = False
        self.warnings: Kept[Failure] = Kept()

    @on(r"(\S.*)(?=\n +\d+:\d+ +(?:error|warning) )")
    def file_line(self, file: str) -> None:
        self.file = file

    @on(r" +(\d+):\d+ +(error|warning) +(.*)")
    def finding(self, line: str, severity: str, message: str) -> None:
        place, message = f"{self.file}:{line}", " ".join(message.split())
        kept = self.run.failures if severity == "error" else self.warnings
        if not kept.full:
            kept.keep(self.failure(place, "", message, place))

    @on(r"(\S.*?:\d+):\d+: (.*) \[(Error|Warning)(?:/\S+)?\]$")
    def unix_style(self, place: str, message: str, severity: str) -> None:
        if severity == "Error":
            self.fail(place, "", message, place)

    @on(r"(\S.*?): line (\d+), col \d+, Error - (.*)")
    def compact_style(self, file: str, line: str, message: str) -> None:
        self.unix_style(f"{file}:{line}", message, "Error")

    @on(r"standard: Use JavaScript Standard Style")
    def standard_starts(self) -> None:
        self.is_standard = True

    @on(r"  (\S.*?:\d+):\d+: (.*)(?<! \(warning\))$", opens=False)
    def standard_style(self, place: str, message: str) -> None:
        if self.is_standard:
            self.fail(place, "", message, place)

    def finish(self) -> None:
        if self.is_standard:  # it has no summary
            self.end_run()

    @on(r"\d+ problems?$")
    def bare_summary(self) -> None:
        if self.run.failing:
            self.end_run()

    @on(r"✖ \d+ problems? \((\d{1,12}) errors?, (\d{1,12}) warnings?\)")
    def summary(self, errors: str, warnings: str) -> None:
        self.run.failing = int(errors)
        if "ESLint found too many warnings" in self.following(r"\S*/|✖"):
            self.run.failing += int(warnings)
            self.run.failures.keep_all(self.warnings)
        self.end_run()
