"""A tool's own word that it failed although no test did. A pipe can hide its exit code."""

import re

from orchestrator.gate.readers.base import Reader, on
from orchestrator.gate.readers.excerpts import error_in

WRAPPERS = (
    r"g?make: \*\*\* \[.*\] Error \d+$",
    r"npm error Lifecycle script .* failed",
    r"\[INFO\] BUILD FAILURE$",
    r"  evaluation failed :\(",  # tox
)


class Complaints(Reader):
    tool = "complaints"

    @on(r"(?:ERROR: |Jest: )?(Coverage failure: total of .*|Coverage for .* does not meet .*)")
    def too_little_coverage(self, line: str) -> None:
        self.blame("coverage", message=line)

    @on(r"\S Error: ([\d.]+% \w+ coverage does not meet .*)")
    def too_little_coverage_for_node(self, line: str) -> None:
        self.too_little_coverage(line)

    @on(r"[.FEsxX]*+Traceback \(.*(?=\n  File .* in (?:<module>|_run_module_as_main)$)")
    def python_died(self) -> None:
        """It is the last that was printed, and was caught by no function."""
        ending = re.findall(r"(?m)^\S.*", self.following(r"\Z"))
        if len(ending) == 1:
            self.blame("python", message=ending[0])

    @on(r"Node\.js v[\d.]+$")
    def node_died(self) -> None:
        if not self.following(r"\Z").strip():
            self.blame("node", message=error_in(self.preceding(r"\Z")) or "node crashed")

    @on(r"(Vitest caught \d+ unhandled errors?) ")
    def unhandled_errors(self, words: str) -> None:
        self.blame("vitest", message=words)

    @on(rf"((?:{'|'.join(WRAPPERS)}).*)")
    def wrapper_failed(self, line: str) -> None:
        """Where something passes afterwards, the failure may have been a test's own doing."""
        after = self.following(r"\Z")
        if len(after) < 1000 and not re.search(r"(?i)\bok\b|pass|success", after):
            self.blame("the command", message=line)
