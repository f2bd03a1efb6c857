"""Jest."""

from orchestrator.gate.readers.base import Reader, on
from orchestrator.gate.readers.excerpts import Outline, numbers

JOINT = " \N{SINGLE RIGHT-POINTING ANGLE QUOTATION MARK} "
NEXT_REPORT = r"  ● |\S| (?:PASS|FAIL) "


class Jest(Reader):
    tool = "jest"

    def reset(self) -> None:
        self.file = self.last = ""
        self.in_failed_file = self.repeating = self.exited = False
        self.outline = Outline()

    @on(r" ?(PASS|FAIL) +(?:\S.*? )??(\S+\.[cm]?[jt]sx?)(?: \(.*\))?$")
    def file_result(self, verdict: str, file: str) -> None:
        self.file, self.last = file.removeprefix("./"), ""
        self.in_failed_file = verdict == "FAIL" and not self.repeating

    @on(r"Summary of all failing tests$")
    def repetition(self) -> None:
        self.repeating = True

    @on(r" *● +(process\.exit called with .*)")
    def exit_called(self, message: str) -> None:
        self.exited = True
        self.blame("process.exit", self.following(NEXT_REPORT), message)

    @on(r"  ● (?!Console$| )(.+)", opens=False)
    def report(self, name: str) -> None:
        if self.in_failed_file and name != self.last:  # a test with two errors is shown twice
            if name == "Test suite failed to run":
                self.fail_to_load(self.file, self.following(NEXT_REPORT))
            else:
                self.fail(name, self.following(NEXT_REPORT), suite=self.file)
        self.last = name

    @on(r"(  +)(?:(✓|√)|(○ skipped|✎ todo)) (.*?)(?: \(\d+ m?s\))?$", opens=False)
    def test_line(self, indentation: str, passed: str, _: str, title: str) -> None:
        if self.file:
            name = JOINT.join(self.outline.enter(indentation, title))
            (self.run.passed_names if passed else self.run.skipped_names).keep(name)

    @on(r"(  ++)(.+)(?=\n  +[^\n]*+)", opens=False)
    def title(self, indentation: str, title: str) -> None:
        if self.file and not self.last:
            self.outline.enter(indentation, title)

    @on(r"Test Suites: (.*total)\nTests: +(.*total)")
    def summary(self, suite_totals: str, totals: str) -> None:
        suites, tests = numbers(suite_totals), numbers(totals)
        self.run.partial = suites["failed"] + suites["passed"] + suites["skipped"] < suites["total"]
        self.run.partial |= self.exited and not suites["failed"]  # these totals are a later run's
        self.run.count(tests["failed"], tests["passed"], tests["skipped"] + tests["todo"])
        self.run.doubtful = bool(tests["failed"]) and not self.file
        self.end_run()

    @on(r"● (Validation Error):$")
    def bad_settings(self, title: str) -> None:
        self.run.broken = True
        self.blame(title, self.following(r" +Configuration Documentation"))
        self.end_run()

    @on(r"No tests found(?:, exiting with code| related to files)")
    def nothing_found(self) -> None:
        self.end_run()

    def finish(self) -> None:
        if self.exited or (self.exit_code and (".test." in self.file or ".spec." in self.file)):
            self.run.failing = 0
            self.end_crashed_run()
