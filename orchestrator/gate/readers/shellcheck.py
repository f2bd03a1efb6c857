"""ShellCheck, for which every finding is a failure."""

from orchestrator.gate.readers.base import Reader, on


class Shellcheck(Reader):
    tool = "shellcheck"
    runs_tests = owns_output = False
    place = ""

    @on(r"In (.+) line (\d+):$")
    def source_line(self, file: str, line: str) -> None:
        self.place = f"{file}:{line}"

    @on(r"[ \t]*+\^-++\^? (SC\d{4}\b.*)")
    def finding(self, message: str) -> None:
        self.fail(self.place, "", message, self.place)

    @on(r"([^\s:]++:\d+):\d+: (?:note|warning|error): (.* \[SC\d{4}\])$")
    def one_line(self, place: str, message: str) -> None:
        self.fail(place, "", message, place)

    def finish(self) -> None:
        if self.run.failing:
            self.end_run()
