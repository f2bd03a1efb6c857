"""`path:line: error: message`, as gcc, clang, javac and mypy print it."""

from orchestrator.gate.readers.base import Reader, on


class Compiler(Reader):
    tool = "compiler"
    runs_tests = owns_output = False

    @on(r"([^\s:][^:\n]*+:\d++)(?::\d++){0,3}: (?:fatal )?error:[ \n](?!.* \[SC\d{4}\]$)(.*)")
    def error(self, place: str, message: str) -> None:
        self._turn_to("mypy" if ".py:" in place or ".pyi:" in place else "compiler")
        self.fail(place, self.following(r"\S"), message, place)

    @on(r"Found (\d{1,12}) errors? in \d+ files? \((.*)\)|Success: no issues found in")
    def mypy_summary(self, errors: str, remark: str) -> None:
        self._turn_to("mypy")
        self.run.failing = int(errors or 0) or self.run.failing
        self.run.partial = "prevented further checking" in remark
        self.end_run()

    def _turn_to(self, tool: str) -> None:
        if tool != self.tool:
            self.finish()
        self.tool = tool

    def finish(self) -> None:
        if self.run.failing:
            self.run.doubtful = True
            self.end_run()
