"""The console launcher of the JUnit Platform."""

import re

from orchestrator.gate.readers.base import Reader, on
from orchestrator.gate.readers.excerpts import numbers


class JunitConsole(Reader):
    tool = "junit-console"

    @on(r"[│|' ]*+(?:[├└]─|\+?--) (.*\)) (?:\d+ ms )?(?:(✔|\[OK\])|↷|■|\[[SA]\])")
    def test_line(self, name: str, passed: str) -> None:
        (self.run.passed_names if passed else self.run.skipped_names).keep(name)

    @on(r"  JUnit \w+:([^:\n]+):?(.*)(?=\n    (?:\w+Source |=> ))")
    def report(self, suite: str, rest: str) -> None:
        text = self.following(r"  \S|Test run finished").partition("=> ")[2]
        self.fail(rest.rpartition(":")[2] or suite, text, suite=suite)

    @on(r"Test run finished after .*((?:\n\[ +\d+ \w+ \w+ +\])+)")
    def summary(self, totals: str) -> None:
        tests = numbers(re.sub(r"\d+ containers|tests ", "", totals))
        containers = numbers(re.sub(r"\d+ tests|containers ", "", totals))
        failing = tests["failed"] + containers["failed"]
        self.run.count(failing, tests["successful"], tests["skipped"] + tests["aborted"])
        self.run.partial = bool(containers["failed"])
        self.end_run()
