"""The uvu runner."""

from orchestrator.gate.readers.base import Reader, on


class Uvu(Reader):
    tool = "uvu"

    @on(r' +FAIL +(?:\S.*? +)?"(.+)"$')
    def report(self, name: str) -> None:
        self.fail(name, self.following(r" +FAIL |  Total:"))

    @on(r"  Total: +(\d{1,12})\n  Passed: +(\d{1,12})\n  Skipped: +(\d{1,12})$")
    def summary(self, ran: str, passed: str, skipped: str) -> None:
        self.run.count(max(int(ran) - int(passed), 0), int(passed), int(skipped))
        self.end_run()
