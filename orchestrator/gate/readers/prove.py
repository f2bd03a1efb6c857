"""Perl's prove."""

import re

from orchestrator.gate.readers.base import Reader, on


class Prove(Reader):
    tool = "prove"

    @on(r"(?:\[[\d:]+\] )?\S+\.t \.\.+ ")
    def file_line(self) -> None:
        """It opens the run, so that the TAP which -v shows is not counted twice."""

    @on(r"(?:\S+ \.\.+ (?:\d+/\S+ )?)?#   Failed test(?: '(.*)'| (at .*))?$")
    def report(self, name: str, place: str) -> None:
        text = re.sub(r"(?m)^#", "", self.following(r"[^#]|#   Failed test|# Looks like"))
        values = " ".join(re.sub(r"^ *at .*", "", text).split())
        self.fail(name or place, f"{place}\n{text}", values)

    @on(r"(not )?ok \d+(?: - )?([^#\n]*)(# (?i:skip|todo))?", opens=False)
    def result(self, failed: str, name: str, directive: str) -> None:
        if self.began is None:  # another tool's
            return
        if directive:
            self.run.note_skip(name.strip())
        elif not failed:
            self.run.passed_names.keep(name.strip())

    def reset(self) -> None:
        self.failed = 0

    @on(r"(\S+) +\(Wstat: .* Tests: (\d{1,12}) Failed: (\d{1,12})\)$")
    def failed_file(self, file: str, tests: str, failed: str) -> None:
        self.failed += int(failed)
        if tests == "0":
            self.fail_to_load(file)
        else:
            self.run.partial |= "Parse errors" in self.following(r"\S")

    @on(r"Bailout called\.")
    def bailed_out(self) -> None:
        self.run.partial = True

    @on(r"Files=\d+, Tests=(\d{1,12}),.*\nResult: ")
    def summary(self, tests: str) -> None:
        skipped = self.run.skipped
        self.run.count(self.failed, int(tests) - self.failed - skipped, skipped)
        self.end_run()

    def finish(self) -> None:
        if self.run.partial:
            self.end_run()
