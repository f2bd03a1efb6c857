"""`deno test`."""

from orchestrator.gate.readers.base import Reader, on
from orchestrator.gate.readers.excerpts import numbers


class Deno(Reader):
    tool = "deno"
    announced = True

    @on(r"running \d+ tests? from ")
    def start(self) -> None:
        """It opens the run, and so hides what the tests print."""

    @on(r"(\S.*) \.\.\. (ok|ignored) \(\w+\)$", opens=False)
    def test_line(self, name: str, outcome: str) -> None:
        (self.run.passed_names if outcome == "ok" else self.run.skipped_names).keep(name)

    @on(r"(.+?) => (\S+:\d+):\d+\nerror: (.*)", opens=False)
    def report(self, name: str, place: str, message: str) -> None:
        self.fail(name, self.following(r".* => \S+$| FAILURES"), message, place)

    @on(r"(?:ok|FAILED) \| (\d+ passed.* \| \d+ failed.*)")
    def summary(self, totals: str) -> None:
        counts = numbers(totals)
        self.run.count(counts["failed"], counts["passed"], counts["ignored"])
        self.end_run()
