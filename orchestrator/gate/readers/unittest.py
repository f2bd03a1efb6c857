"""Python's unittest, and the runners built on it, such as Django's."""

import re

from orchestrator.gate.readers.base import Reader, on
from orchestrator.gate.readers.doctest import VALUES, difference
from orchestrator.gate.readers.excerpts import labelled_numbers, python_error

TEST = r"\w+ \([\w.]+\)"


class Unittest(Reader):
    tool = "unittest"

    def reset(self) -> None:
        self.running = ""
        self.failed_tests: set[str] = set()
        self.extra = 0  # failures beyond one for each test that ran: subtests and fixtures

    @on(r"={70}\n(FAIL|ERROR|UNEXPECTED SUCCESS): (.+)")
    def report(self, kind: str, name: str) -> None:
        text = self.following(r"={70}|-{70}\nRan |Slowest test durations").rpartition(
            "-" * 70 + "\n"
        )[2]
        message, place = python_error(text)
        if message.endswith("Failed example:") and (values := re.search(VALUES, text)):
            message = difference(*values.groups(""))
        self.fail(name, text, message or kind.lower(), place)
        self.run.unloaded += "loader._FailedTest" in name
        test = name.partition(") ")[0].removesuffix(")")
        fixture = re.match(r"(?:setUp|tearDown)(?:Class|Module) ", name)
        self.extra += bool(fixture) or test in self.failed_tests
        if not self.run.failures.full:
            self.failed_tests.add(test)

    @on(rf"({TEST})(?:\n(?!{TEST}).*?)? \.\.\. (.*)")
    def test_line(self, name: str, rest: str) -> None:
        self.running = name
        self.outcome(rest)

    @on(r"(ok$|skipped ['\"])", opens=False)
    def outcome(self, word: str) -> None:
        if self.running and word == "ok":
            self.run.passed_names.keep(self.running)
        elif self.running and word.startswith("skipped "):
            self.run.skipped_names.keep(self.running)
        elif word not in ("FAIL", "ERROR", "expected failure", "unexpected success"):
            return
        self.running = ""

    @on(r"Ran (\d{1,12}) tests? in [\d.]+s(?: using .*)?\n\n(OK|PASSED|FAILED|NO TESTS RAN)(.*)")
    def summary(self, ran: str, verdict: str, totals: str) -> None:
        run, counts = self.run, labelled_numbers(totals)
        counts["skipped"] += counts["skips"]  # as Trial and Green call them
        failing = counts["failures"] + counts["errors"] + counts["unexpected successes"]
        passed = int(ran) - failing + self.extra - counts["skipped"] - counts["expected failures"]
        run.doubtful = verdict == "FAILED" and not run.failures
        # A class or a subtest that is skipped is no test that ran.
        run.count(failing - run.unloaded, max(passed, len(run.passed_names)), counts["skipped"])
        self.end_run()

    @on(r"[\w.]*SystemCheckError: (?:SystemCheckError: )?System check identified some issues:$")
    def django_refused(self) -> None:
        self.run.broken = True
        self.blame("Django's checks", self.following("System check").replace("ERRORS:", ""))
        self.end_run()

    def finish(self) -> None:
        if self.running or self.run.passed_names:
            self.end_crashed_run()
