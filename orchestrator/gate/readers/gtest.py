"""GoogleTest."""

import re

from orchestrator.gate.readers.base import Reader, on


class Gtest(Reader):
    tool = "gtest"
    announced = True

    def reset(self) -> None:
        self.started = False

    @on(r"\[=+\] Running \d+ tests? from")
    def start(self) -> None:
        self.finish()
        self.began, self.started = self.position, True

    @on(r"[^\[\n]*+\[ +(OK|FAILED|SKIPPED) +\] ([^\s,]+).* \(\d+ ms\)$")
    def result(self, outcome: str, name: str) -> None:
        if outcome == "FAILED":
            text = self.preceding(r"\[ [ A-Z]{8} \]")
            failure = re.search(r"(?m)^(.*): Failure$((?s:.*))", text)
            place, message = failure.groups() if failure else ("", "")
            self.fail(name, text, " ".join(message.split()), place)
        else:
            (self.run.note_pass if outcome == "OK" else self.run.note_skip)(name)

    @on(r"\[=+\] \d+ tests? from .* ran\..*\n\[  PASSED  \] (\d{1,12}) test")
    def summary(self, passed: str) -> None:
        skipped = re.match(r"\[  SKIPPED \] (\d{1,12}) test", self.following("$"))
        self.run.count(self.run.failing, int(passed), int(skipped[1]) if skipped else 0)
        self.end_run()

    def finish(self) -> None:
        if self.started:
            self.end_crashed_run()
