"""CMake's ctest. It counts programs, whatever they print."""

from orchestrator.gate.readers.base import Reader, on
from orchestrator.gate.readers.excerpts import LONGEST_DETAIL, message_in

MOST_PROGRAMS = 100_000
NUMBER = r"(?: *\d+/(\d{1,12}))? +Test +#(\d+)"
PATTERNS = r"(?: Regex=\[(?:.*\n){0,20}?.*\])?"  # each is followed by a line end


class Ctest(Reader):
    tool = "ctest"
    announced = True

    def reset(self) -> None:
        self.planned = 0
        self.results: dict[str, tuple[str, str, str]] = {}

    @on(r"Test project \S")
    def start(self) -> None:
        self.finish()

    @on(rf"{NUMBER}: (.+?) \.*+(?:\*\*\*|   |(?=[A-Z][\w ]*\*\*\*))(\S.*?){PATTERNS} +[\d.]+ sec$")
    def result(self, planned: str, number: str, name: str, status: str) -> None:
        self.planned = int(planned or self.planned)
        text = (
            "" if status == "Passed" else self.following(r" +Start +\d| *\d+/\d+ Test|\d+% tests")
        )
        if len(self.results) < MOST_PROGRAMS:
            self.results[number] = name, status, text[-LONGEST_DETAIL:]  # the last try decides

    @on(r"\d+% tests passed.* out of \d+$|No tests were found!!!")
    def summary(self) -> None:
        for name, status, text in self.results.values():
            if status == "Passed":
                self.run.note_pass(name)
            elif status == "Skipped" or "Disabled" in status:
                self.run.note_skip(name)
            else:
                self.fail(name, text, f"{status}: {message_in(text)}".removesuffix(": "))
        self.run.partial = len(self.results) < self.planned
        self.end_run()

    def finish(self) -> None:
        if self.results:
            self.end_crashed_run()
