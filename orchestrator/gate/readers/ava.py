"""AVA. Its summary leaves out the passes once a test fails, so they are counted by line."""

import re

from orchestrator.gate.readers.base import Reader, on


class Ava(Reader):
    tool = "ava"

    @on(r"  ✔ (.+?)(?: \([\d.]+m?s\))?$")
    def passed(self, name: str) -> None:
        self.run.note_pass(name)

    @on(r"  - \[(?:skip|todo)\] (.+)")
    def skipped(self, name: str) -> None:
        self.run.note_skip(name)

    @on(r"  ✘ \[fail\]: (.+)")
    def failed(self, line: str) -> None:
        name = re.sub(r" (?:Error thrown in|Rejected promise returned by) test$", "", line)
        report = self.following(r"  \d+ tests? ").partition(f"\n  {name}\n")[2]
        text = report.partition("\n\n\n\n")[0]
        self.fail(name, text, " ".join(re.sub(r"(?m)^ +\S*:(?:\d+$| .*(?<!,)$)", "", text).split()))

    @on(r"  \d+ tests? (?:passed|failed)$")
    def summary(self) -> None:
        if self.run.any_ran:
            self.end_run()
