"""`cargo nextest run`."""

from orchestrator.gate.readers.base import Reader, on
from orchestrator.gate.readers.cargo import panic_in
from orchestrator.gate.readers.excerpts import numbers

RESULT = r" *(?:TRY \d+ )?([A-Z+]+) \[ *[\d.]+s\] (?:\(.*?\) )?(\S+) (\S+)$"


class Nextest(Reader):
    tool = "nextest"
    announced = True

    def reset(self) -> None:
        self.failed: set[tuple[str, str]] = set()

    @on(r" +Starting \d+ tests? across")
    def start(self) -> None:
        """It opens the run, and so hides what each test's own harness prints."""

    @on(RESULT, opens=False)
    def result(self, outcome: str, binary: str, name: str) -> None:
        if self.began is None or outcome == "SKIP" or (binary, name) in self.failed:
            return
        if outcome in ("PASS", "LEAK"):
            self.run.passed_names.keep(name)
        elif not self.run.failures.full:
            self.failed.add((binary, name))
            text = self.following(r" *[A-Z]+ \[|─").rpartition("stderr ───")[2]
            self.fail(name, text, *panic_in(text), binary)

    @on(r" +Summary \[ *[\d.]+s\] \d+(/\d+)? tests? run: (.*)")
    def summary(self, stopped_early: str, totals: str) -> None:
        counts = numbers(totals)
        failing = counts["failed"] + counts["timed"] + counts["exec"]
        self.run.count(failing, counts["passed"], counts["skipped"])
        self.run.partial = bool(stopped_early)
        if not failing:
            self.run.failures.clear()  # they passed when tried again
        self.end_run()
