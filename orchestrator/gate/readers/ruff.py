"""Ruff, and flake8, whose one-line format it shares."""

import re

from orchestrator.gate.readers.base import Reader, on

CODE = r"(?:[A-Z]{1,5}\d{1,4}\b|[a-z]+(?:-[a-z]+)+:|SyntaxError:)"
PYLINT_REMARK = re.compile(r"\[?[CRWI]\d{4}")  # these may stay within its `fail-under`


class Ruff(Reader):
    tool = "ruff"
    runs_tests = owns_output = False

    def reset(self) -> None:
        self.file = ""
        self.has_statistics = self.is_grave = False

    @on(rf"([^\s:][^:\n]*+(?::cell \d+)?:\d+):\d+: ({CODE}.*)")
    def concise(self, place: str, message: str) -> None:
        self.is_grave = self.is_grave or not PYLINT_REMARK.match(message)
        self.fail(place, "", message, place)

    @on(r"(\S+\.pyi?:\d+): (\[[A-Z]+\d+.*)")
    def pylint_style(self, place: str, message: str) -> None:
        self.concise(place, message)

    @on(r"::error title=[Rr]uff.*?::(.+?:\d+):\d+: (.*)")
    def github_style(self, place: str, message: str) -> None:
        self.concise(place, message)

    @on(rf"((?:{CODE}|error\[(?!E\d{{4}}\])[\w-]++\]:|unformatted:).*)\n *--> (.+:\d+):\d+$")
    def full(self, message: str, place: str) -> None:
        self.fail(place, self.following("$"), message, place)

    @on(r"(\S+\.(?:pyi?|ipynb)):$")
    def group(self, file: str) -> None:
        self.file = file

    @on(rf" +(\d+):\d+ +({CODE}.*)")
    def grouped(self, line: str, message: str) -> None:
        if self.file:
            self.concise(f"{self.file}:{line}", message)

    @on(r" *\d+\t", opens=False)
    def statistic(self) -> None:
        self.has_statistics = True

    @on(r"Found (\d{1,12}) (?:error|diagnostic)s?(?: \(\d+ fixed, (\d{1,12}) remaining\))?\.?$")
    def summary(self, found: str, remaining: str) -> None:
        if self.run.failing or remaining or self.has_statistics:
            self.run.failing = self.run.failing or int(remaining or found)
            self.end_run()

    @on(r"\d+ files? would be reformatted")
    def format_summary(self) -> None:
        if self.run.failing:
            self.end_run()

    @on(r"All checks passed!$")
    def clean(self) -> None:
        self.end_run()

    def finish(self) -> None:
        """Flake8 and Pylint have no summary."""
        if self.run.failing and (self.exit_code or self.is_grave):
            self.run.tools = {"flake8": None}
            self.end_run()
