"""Playwright's list, line and dot reporters."""

import re

from orchestrator.gate.readers.base import EXPLAINED, Reader, on
from orchestrator.gate.readers.excerpts import LONGEST_DETAIL, numbers

TOTAL = r"  \d+ (?:failed|interrupted|flaky|skipped|did not run|passed)\b"
POSITION = re.compile(r":\d+:\d+(?= \u203a )")  # an edit would change the name


class Playwright(Reader):
    tool = "playwright"
    announced = True

    def reset(self) -> None:
        self.started = False
        self.totals, self.last_total = "", 0
        self.reports: dict[str, str] = {}

    @on(r"Running \d+ tests? using \d+ worker")
    def start(self) -> None:
        self.finish()
        self.began, self.started = self.position, True

    @on(r"  \d+\) (.+?) ?─*$", opens=False)
    def report(self, title: str) -> None:
        if len(self.reports) < EXPLAINED:
            self.reports[title] = self.following(r"  \d|    Error Context")[:LONGEST_DETAIL]

    @on(rf"({TOTAL}).*", opens=False)
    def total(self, words: str) -> None:
        if self.started:
            self.totals, self.last_total = f"{self.totals[-200:]} {words}", self.position

    @on(r"    (\S.* \u203a .+?) ?─*$", opens=False)
    def listed(self, title: str) -> None:
        if self.totals.endswith("failed"):
            self.fail(POSITION.sub("", title), self.reports.get(title, ""))

    def finish(self) -> None:
        if self.totals:
            counts = numbers(self.totals)
            self.run.count(counts["failed"], counts["passed"] + counts["flaky"], counts["skipped"])
            self.run.partial = bool(counts["interrupted"] or counts["did"])
            self.end_run(self.last_total)
        elif self.started:
            self.end_crashed_run()
