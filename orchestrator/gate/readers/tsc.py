"""TypeScript's compiler, plain or with --pretty."""

from orchestrator.gate.readers.base import Reader, on


class Tsc(Reader):
    tool = "tsc"
    runs_tests = owns_output = False

    @on(r"(\S.*?)(?:\((\d+),\d+\):|:(\d+):\d+ -) error (TS\d+: .*)")
    def error(self, file: str, line: str, pretty_line: str, message: str) -> None:
        place = f"{file}:{line or pretty_line}"
        self.fail(place, self.following(r"\S|$"), message, place)

    @on(r"error (TS(?!5023|5057|5058)\d+): (.*)")
    def project_error(self, code: str, message: str) -> None:
        self.fail(code, message=message)

    def finish(self) -> None:
        if self.run.failing:
            self.end_run()
