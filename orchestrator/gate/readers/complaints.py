"""A tool's own word that it failed although no test did. A pipe can hide its exit code."""

import re

from orchestrator.gate.readers.base import Reader, on
from orchestrator.gate.readers.excerpts import error_in
from orchestrator.gate.readers.launch import PYTHON, SHELL
from orchestrator.gate.readers.output import CONTEXT

ANYWHERE = (
    r"Coverage failure: total of ",
    r"Coverage for .* does not meet ",
    r"[\d.]+% \w+ coverage does not meet ",
    r"Vitest caught \d+ unhandled error",
)
NEAR_THE_END = (
    r"g?make: \*\*\* \[.*\] Error \d+$",
    r"npm error ",
    r"vet: \S+\.go:\d",
    r"\[INFO\] BUILD FAILURE$",
    r"  evaluation failed :\(",  # tox
)


class Complaints(Reader):
    """Most count only at the end, since a passing test may start a program that is to fail."""

    tool = "complaints"

    @on(rf"(?:ERROR: |Jest: |\S Error: )?((?:{'|'.join(ANYWHERE)}).*)")
    def complain(self, line: str) -> None:
        self.blame("the command", message=line)

    @on(rf"((?:{'|'.join(NEAR_THE_END)}).*)")
    def wrapper_failed(self, line: str) -> None:
        rest = self._rest()
        if rest is not None and not re.search(r"(?i)\bok\b|pass|success", rest):
            self.complain(line)

    @on(r"[.FEsxX]*+Traceback \(.*(?=\n  File .* in (?:<module>|_run_module_as_main)$)")
    def python_died(self) -> None:
        unindented = re.findall(r"(?m)^\S.*", self._rest() or "")
        if len(unindented) == 1:
            self.complain(unindented[0])

    @on(r"Node\.js v[\d.]+$")
    def node_died(self) -> None:
        if self._rest() == "":
            self.complain(error_in(self.preceding(r"\Z")) or "node crashed")

    @on(rf"({SHELL}: .*not found|{PYTHON}No module named .*)$")
    def never_started(self, line: str) -> None:
        if self._rest() == "":
            self.complain(line)

    def _rest(self) -> str | None:
        """What follows the line at hand, if that is near the end of the output."""
        near_the_end = len(self._block.text) - self._match.end() < CONTEXT
        return self.following(r"\Z").rstrip() if near_the_end else None
