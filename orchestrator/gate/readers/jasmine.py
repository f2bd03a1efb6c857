"""Jasmine."""

from orchestrator.gate.readers.base import Reader, on
from orchestrator.gate.readers.excerpts import numbers


class Jasmine(Reader):
    tool = "jasmine"
    announced = True

    @on(r"Started$")
    def start(self) -> None:
        """It opens the run, and so hides what the specs print."""

    @on(r"\d+\) (.+)(?=\n  Message:$)")
    def report(self, name: str) -> None:
        self.fail(name, self.following(r"\S").removeprefix("  Message:"))

    @on(r"(\d+ specs?, \d+ failures?.*|No specs found)$")
    def summary(self, totals: str) -> None:
        counts = numbers(totals)
        passed = counts["spec"] - counts["failure"] - counts["pending"]
        self.run.count(counts["failure"], passed, counts["pending"])
        self.end_run()
