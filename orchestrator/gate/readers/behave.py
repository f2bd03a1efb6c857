"""Behave. Its scenarios are the tests."""

from orchestrator.gate.readers.base import Reader, on
from orchestrator.gate.readers.excerpts import numbers


class Behave(Reader):
    tool = "behave"
    announced = True

    @on(r"Feature: .* # \S+\.feature:\d")
    def start(self) -> None:
        """It opens the run, and so hides what the steps print."""

    @on(r"  (\S+\.feature:\d+)  (.*)")
    def listed(self, place: str, name: str) -> None:
        self.fail(name, place=place)

    @on(r"(\d+) scenarios? passed, (.*)")
    def summary(self, passed: str, totals: str) -> None:
        counts = numbers(totals.replace("hook_error", "error"))
        self.run.count(counts["failed"] + counts["error"], int(passed), counts["skipped"])
        self.run.partial = bool(counts["untested"])
        self.end_run()
