"""Pyright."""

from orchestrator.gate.readers.base import Reader, on


class Pyright(Reader):
    tool = "pyright"
    runs_tests = owns_output = False

    @on(r" +(\S.*?:\d+):\d+ - error: (.*)")
    def error(self, place: str, message: str) -> None:
        self.fail(place, self.following(r" {0,2}\S+:\d|\S"), message, place)

    @on(r"(\d{1,12}) errors?, \d+ warnings?, \d+ (?:information|note)s? *$")
    def summary(self, errors: str) -> None:
        self.run.failing = int(errors)
        self.end_run()
