"""Ruby's minitest."""

from orchestrator.gate.readers.base import Reader, on
from orchestrator.gate.readers.excerpts import numbers


class Minitest(Reader):
    tool = "minitest"
    announced = True

    def reset(self) -> None:
        self.started = False

    @on(r"# Running:$")
    def start(self) -> None:
        self.started = True

    @on(r"(\S.*#.*) = [\d.]+ s = ([.S])$", opens=False)
    def test_line(self, name: str, mark: str) -> None:
        (self.run.passed_names if mark == "." else self.run.skipped_names).keep(name)

    @on(r"(?: *\d+\) )?(?:Failure|Error):\n(.+?)(?: \[(.*:\d+)\])?:$", opens=False)
    def report(self, name: str, place: str) -> None:
        self.fail(name, self.following(r" *\d+\) |\d+ runs, |bin/rails "), place=place)

    @on(r"(\d+ (?:runs|tests), \d+ assertions, \d+ failures, \d+ errors, \d+ skips)")
    def summary(self, totals: str) -> None:
        counts = numbers(totals)
        failing = counts["failure"] + counts["error"]
        ran = counts["run"] + counts["test"]
        self.run.count(failing, ran - failing - counts["skip"], counts["skip"])
        self.end_run()

    def finish(self) -> None:
        if self.started:
            self.end_crashed_run()
