"""PHPUnit."""

import re

from orchestrator.gate.readers.base import Reader, on
from orchestrator.gate.readers.excerpts import labelled_numbers, numbers


class Phpunit(Reader):
    tool = "phpunit"
    announced = True

    def reset(self) -> None:
        self.in_phpunit = self.started = self.listing = self.listed = False
        self.planned = 0

    @on(r"PHPUnit \d.* by Sebastian Bergmann")
    def start(self) -> None:
        self.started = True

    @on(r"[.FEWRSIDN]++ ++\d+ / (\d{1,12}) \( *\d+%\)$")
    def progress(self, planned: str) -> None:
        self.planned = int(planned)

    @on(r"[.FEWRSIDN]*[FE]\n\nTime: ")
    def stopped(self) -> None:
        self.run.partial = True

    @on(r"There (?:was|were) \d+ (.*):$", opens=False)
    def list_title(self, kind: str) -> None:
        self.listing = kind.removesuffix("s") in ("error", "failure")
        if self.listing and not self.listed:
            self.listed = True
            self.run.failures.clear()  # --testdox has named them already

    @on(r"\d+\) (\S.*)", opens=False)
    def report(self, name: str) -> None:
        if self.listing:
            text = self.following(r"\d+\) |--$|[A-Z]+!$")
            self.fail(re.sub(r"(with data set (?:#\d+|\".*?\")) \(.*", r"\1", name), text)

    @on(r" ✘ (.+?)(?: \[[\d.]+ ms\])?$", opens=False)
    def testdox_report(self, name: str) -> None:
        if self.started and not self.listing:
            self.fail(name, re.sub("[│┐├┴]", "", self.following("(?!   )")))

    @on(r"Summary of non-successful tests:$", opens=False)
    def repetition(self) -> None:
        self.run.failures.clear()

    @on(r"(?:PHP )?((?:Fatal|Parse) error: .* in \S+\.php(?::| on line )\d+)")
    def fatal_error(self, line: str) -> None:
        self.in_phpunit = "PHPUnit" in line + self.following("$")
        if not self.run.load_errors:
            self.blame("PHP", line)

    @on(r"OK \((\d+ tests?), |(Tests: \d+, Assertions: .*)|No tests executed!")
    def summary(self, all_passed: str, totals: str) -> None:
        counts = labelled_numbers(totals)
        ran = counts["tests"] + numbers(all_passed)["test"]
        failing = counts["errors"] + counts["failures"]
        skipped = counts["skipped"] + counts["incomplete"]
        self.run.count(failing, ran - failing - skipped, skipped)
        self.run.partial |= ran < self.planned
        self.end_run()

    def finish(self) -> None:
        if self.started:
            self.end_crashed_run()
        elif self.run.load_errors and (self.exit_code or self.in_phpunit):
            self.run.broken = True
            self.end_run()
