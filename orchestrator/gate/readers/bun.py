"""`bun test`."""

from orchestrator.gate.readers.base import Reader, on
from orchestrator.gate.readers.excerpts import numbers


class Bun(Reader):
    tool = "bun"
    announced = True

    def reset(self) -> None:
        self.started = self.repeating = False

    @on(r"bun test v\d")
    def start(self) -> None:
        self.started = True

    @on(r"\d+ tests? (?:skipped|todo|failed):$", opens=False)
    def repetition(self) -> None:
        self.repeating = True

    @on(r"\((pass|fail|skip|todo)\) (.+?)(?: \[[\d.]+m?s\])?$")
    def result(self, outcome: str, name: str) -> None:
        if self.repeating:
            return
        if outcome == "fail":
            self.fail(name, self.preceding(r"\((?:pass|fail|skip|todo)\) | +\^|bun test"))
        else:
            (self.run.note_pass if outcome == "pass" else self.run.note_skip)(name)

    @on(r"# Unhandled error between tests$")
    def not_loaded(self) -> None:
        self.run.broken = True
        text = self.following(r"-+\n\n").strip("-\n")
        self.blame("between tests", text, text.rpartition("error: ")[2].partition("\n")[0])

    @on(r"( *\d+ pass(?:\n *\d+ .*){1,8})\nRan \d+ tests? across")
    def summary(self, totals: str) -> None:
        counts = numbers(totals.replace("pass", "passed"))
        self.run.unloaded = min(counts["error"], counts["fail"])
        failing = counts["fail"] - self.run.unloaded
        self.run.count(failing, counts["passed"], counts["skip"] + counts["todo"])
        self.end_run()

    def finish(self) -> None:
        if self.started:
            self.end_crashed_run()
