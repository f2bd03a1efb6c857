"""The spec and dot reporters of `node --test`."""

import re
from dataclasses import replace

from orchestrator.gate.readers.base import Reader, on
from orchestrator.gate.readers.excerpts import error_in
from orchestrator.gate.readers.tally import Kept

INFO = "\N{INFORMATION SOURCE}"
SKIPPED = "\N{SMALL HYPHEN-MINUS}"
SCRIPT = re.compile(r"\S+\.[cm]?[jt]s")


class Node(Reader):
    tool = "node"

    def reset(self) -> None:
        self.summed_up = self.listing = False
        self.place = ""

    @on(r"✖ failing tests:$")
    def list_starts(self) -> None:
        self.listing = self.summed_up
        self.run.failures = Kept()

    @on(r"test at (.+:\d+):\d+$", opens=False)
    def test_place(self, place: str) -> None:
        self.place = place

    @on(rf" *([✔✖⚠{SKIPPED}]) (.*) \([\d.]+ms\)( # .*)?$")
    def test_line(self, mark: str, name: str, directive: str) -> None:
        if self.summed_up and not (self.listing and mark != "✔" and self.place):
            self.finish()
        passed_unexpectedly = (mark, directive) == ("✖", " # EXPECTED FAILURE")
        if (directive and not passed_unexpectedly) or mark == SKIPPED:
            self.run.skipped_names.keep_all([] if self.listing else [name])
        elif mark == "✔":
            self.run.passed_names.keep(name)
        else:
            text = self.following(rf"test at |\S| *[✔✖▶{SKIPPED}]")
            if SCRIPT.fullmatch(name) and not self.listing:
                crash = self.preceding("[✔✖]")
                self.blame(name, crash, error_in(crash))
            if self.listing and SCRIPT.fullmatch(name):
                self.run.unloaded += 1
                self.run.failing -= 1
            failure = self.failure(name, text, suite=self.place.rpartition(":")[0])
            self.run.failures.keep(replace(failure, place=failure.place or self.place))
            self.place = ""

    @on(r"✖ (.*)(?=\n  'test did not finish)", opens=False)
    def never_started(self, name: str) -> None:
        if self.listing:
            self.test_line("✖", name, "")

    @on(rf"{INFO} tests \d+((?:\n{INFO} \w+ [\d.]+)+)")
    def summary(self, totals: str) -> None:
        self.finish()
        counts = {word: int(n) for word, n in re.findall(r"(\w+) (\d{1,12})", totals)}
        failing = counts.get("fail", 0) + counts.get("cancelled", 0)
        skipped = counts.get("skipped", 0) + counts.get("todo", 0)
        self.run.count(failing, counts.get("pass", 0), skipped)
        self.summed_up = True

    def finish(self) -> None:
        if self.summed_up:
            if not (self.run.failing or self.run.unloaded):
                self.run.failures.clear()
            self.end_run()


class NodeDots(Reader):
    """It has no totals, and its marks stand for suites too."""

    tool = "node"

    @on(r"[.X]++\n\nFailed tests:$")
    def list_starts(self) -> None:
        self.run.passes_unknown = True

    @on(r"✖ (.*?)(?: \([\d.]+ms\))?$(?!\n  '\d+ subtests? failed')", opens=False)
    def failed(self, name: str) -> None:
        if self.run.passes_unknown:
            self.fail(name, self.following(r"\S"))

    def finish(self) -> None:
        if self.run.failing:
            self.end_run()
