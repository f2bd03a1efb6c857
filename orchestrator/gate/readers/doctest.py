"""`python -m doctest`, which counts examples. Without -v a green run prints nothing."""

import re
import textwrap

from orchestrator.gate.readers.base import Reader, on
from orchestrator.gate.readers.excerpts import numbers, python_error

VALUES = r"Expected(?::((?:\n .*)+)| nothing)\nGot(?::((?:\n .*)+)| nothing)"


def difference(expected: str, got: str) -> str:
    expected, got = (" ".join(value.split()) or "nothing" for value in (expected, got))
    return f"expected {expected}, got {got}"


class Doctest(Reader):
    tool = "doctest"

    def reset(self) -> None:
        self.run.passes_unknown = True

    @on(r'\*{70}\nFile "(.+)", line (\d+|\?), in (.+)(?=\nFailed example:)')
    def failed_example(self, file: str, line: str, name: str) -> None:
        text = self.following(r"\*{70}|Trying:|\d+ items? ")
        if values := re.search(VALUES, text):
            message = difference(*values.groups(""))
        else:
            message = python_error(textwrap.dedent(text.partition("Exception raised:\n")[2]))[0]
        self.fail(name, text, message, f"{file}:{line}")

    @on(r"\d+ tests? in \d+ items?\.\n(\d+ passed(?: and \d+ failed)?)\.$")
    def verbose_totals(self, totals: str) -> None:
        self.run.passed = numbers(totals)["passed"]
        self.run.passes_unknown = False

    @on(r"Test passed\.$|\*\*\*Test Failed\*\*\* (\d{1,12}) failures?", opens=False)
    def verdict(self, failing: str) -> None:
        if self.began is not None:
            self.run.failing = int(failing or 0)
            self.end_run()
