"""Vitest."""

import re

from orchestrator.gate.readers.base import Reader, on
from orchestrator.gate.readers.excerpts import numbers

PROJECT = r"(?:\|[^|\n]+\| | \S+  )?"


class Vitest(Reader):
    tool = "vitest"
    announced = True

    def reset(self) -> None:
        self.started = False
        self.section = ""
        self.hooks = 0

    @on(r" RUN  v\d")
    def start(self) -> None:
        self.started = True

    @on(r"⎯+ (Failed Suites|Failed Tests|Unhandled Errors|Startup Error) ")
    def section_title(self, title: str) -> None:
        self.section = title
        if title == "Startup Error":
            self.run.broken = True
            self.blame(title, self.following("⎯"))

    @on(r"⎯+ (Unhandled Rejection|Uncaught Exception|Unhandled Error) ")
    def unhandled(self, title: str) -> None:
        text = self.following("⎯")
        self.run.partial |= "exited unexpectedly" in text
        self.blame(title, text)

    @on(rf" FAIL  {PROJECT}(.+?)( \[ .* \])?$", opens=False)
    def report(self, name: str, whole_file: str) -> None:
        if not self.section:
            return
        # Tests with the same error are named together, above it.
        text = re.sub(r"(?m)^ FAIL  .*", "", self.following("⎯"))
        if whole_file and self.section == "Failed Suites":
            self.fail_to_load(name, text)
        else:
            self.hooks += self.section == "Failed Suites"
            self.fail(name, text, suite=name.partition(" > ")[0])

    @on(rf" ([✓↓□]) {PROJECT}(\S+ > .*?)(?: \d+ms)?$", opens=False)
    def test_line(self, mark: str, name: str) -> None:
        (self.run.passed_names if mark == "✓" else self.run.skipped_names).keep(name)

    @on(r" +Test Files  (.*)\n +Tests  (.*)")
    def summary(self, files: str, tests: str) -> None:
        counts = numbers(tests)
        failing = counts["failed"] + self.hooks
        if len(self.run.failures) > failing + self.run.unloaded:  # a test with two soft errors
            self.run.failures[:] = {one.name: one for one in reversed(self.run.failures)}.values()
            self.run.failures.reverse()
        self.run.count(failing, counts["passed"], counts["skipped"] + counts["todo"])
        self.run.partial |= bool(self.hooks) or _falls_short(files) or _falls_short(tests)
        self.end_run()

    @on(r"No test files found, exiting with code")
    def nothing_found(self) -> None:
        self.end_run()

    def finish(self) -> None:
        if self.run.broken:
            self.end_run()
        elif self.started:
            self.end_crashed_run()


def _falls_short(totals: str) -> bool:
    """As in `1 failed | 2 passed (9)`."""
    planned = re.search(r"\((\d{1,12})\)", totals)
    return planned is not None and numbers(totals).total() < int(planned[1])
