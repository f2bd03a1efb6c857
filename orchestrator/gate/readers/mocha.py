"""Mocha's spec, dot, list and min reporters."""

import re

from orchestrator.gate.readers.base import Reader, on
from orchestrator.gate.readers.excerpts import Outline

OWN_SUMMARY = r"(?i:pass|fail|\bok\b|good|success|\d ?/ ?\d|\d (?:test|check))"


class Mocha(Reader):
    tool = "mocha"

    def reset(self) -> None:
        self.outline = Outline()
        self.started = self.summed_up = self.has_failed = False
        self.reported = 0

    @on(r"  (\d{1,12}) passing \([\w.]+\)(?:\n  (\d{1,12}) pending)?(?:\n  (\d{1,12}) failing)?$")
    def summary(self, passing: str, pending: str, failing: str) -> None:
        if self.summed_up:
            self.end_run()
        self.run.count(int(failing or 0), int(passing), int(pending or 0))
        self.summed_up = True
        if not failing:
            self.end_run()

    @on(r"  \d+\) ((?:.*\n {7,}(?=\S)){0,20}?.*):$", opens=False)
    def report(self, titles: str) -> None:
        if not self.summed_up:
            return
        name = " ".join(title.strip() for title in titles.splitlines())
        text = self.following(r"  \d+\) |\S+@")
        self.run.failures.keep(self.failure(name, text))
        self.run.partial |= bool(re.search(r'"(?:before all|before each|after each)" hook', name))
        self.reported += 1
        if self.reported >= self.run.failing:
            self.end_run()

    @on(r"(  ++)([✔✓-]) (.*?)(?: \(\d+ms\))?$", opens=False)
    def test_line(self, indentation: str, mark: str, title: str) -> None:
        if not self.summed_up:
            name = " ".join(self.outline.enter(indentation, title))
            (self.run.skipped_names if mark == "-" else self.run.passed_names).keep(name)

    @on(r" ?Exception during run: (.*)")
    def not_loaded(self, error: str) -> None:
        self.run.broken = True
        self.blame("the suite", f"{error}\n{self.following('}')}")
        self.end_run()

    @on(r"\n\n  (\S.*)(?=\n {4}[ ✔✓\w-])", opens=False)
    def first_suite(self, title: str) -> None:
        self.started = True
        self.title("  ", title)

    @on(r"(?<![^\n]\n)\n(?=\n  [✔✓] )", opens=False)
    def first_test_outside_a_suite(self) -> None:
        self.started = True

    @on(r" {4,}+1\) \S", opens=False)
    def first_failure(self) -> None:
        self.has_failed = self.started

    @on(rf"(?=\n(?=\S).*?{OWN_SUMMARY})", opens=False)
    def other_summary(self) -> None:
        """A home-made script with the same ticks sums up in its own way."""
        self.started = False

    @on(r"(  ++)(.+)", opens=False)
    def title(self, indentation: str, title: str) -> None:
        self.outline.enter(indentation, title)
        self.started = self.started and not re.search(r"(?i)\d.{0,9}pass|pass\w*:? +\d", title)

    def finish(self) -> None:
        if self.summed_up:
            self.end_run()
        elif self.has_failed or (self.started and self.run.passed_names):
            self.run.doubtful = True
            self.end_crashed_run()
