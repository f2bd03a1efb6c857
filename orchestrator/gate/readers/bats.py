"""Bats on a terminal or with --pretty. Elsewhere it prints TAP."""

from orchestrator.gate.readers.base import Reader, on
from orchestrator.gate.readers.excerpts import numbers


class Bats(Reader):
    tool = "bats"

    @on(r"(?:   .*?\d+/\d+)? ✗ (.+)(?=\n   \((?:in test file|from function))")
    def failed(self, name: str) -> None:
        text = self.following(r"   .*\d+/\d+ [✓✗-] | [✓✗-] |$")
        self.fail(name, text, text.partition(")\n")[2].strip().partition("\n")[0])

    @on(r"(\d+ tests?, \d+ failures?(?:, \d+ (?:skipped|timed out|not run))*)(?: in \d+ seconds)?$")
    def summary(self, totals: str) -> None:
        counts = numbers(totals)
        failing, left_out = counts["failure"] + counts["timed"], counts["skipped"] + counts["not"]
        self.run.count(failing, counts["test"] - failing - left_out, counts["skipped"])
        self.run.partial = bool(counts["not"])
        self.run.doubtful = not self.run.failures
        self.end_run()
