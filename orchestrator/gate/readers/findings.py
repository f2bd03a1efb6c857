"""Checks that list what they found with no summary: go vet, and formatters that name files."""

from orchestrator.gate.readers.base import Reader, on


class Findings(Reader):
    tool = "findings"
    runs_tests = owns_output = False

    @on(r"(?:vet: )?([\w./-]+\.go:\d+):\d+: (.*)")
    def go_finding(self, place: str, message: str) -> None:
        self.fail(place, "", message, place)

    @on(r"(?:Would reformat: |would reformat |\[warn\] (?=\S+\.\w+$)|Diff in )(.+?):?$")
    def unformatted(self, file: str) -> None:
        self.fail(file, message="it is not formatted")

    @on(r"--- (\S+\.pyi?)\n\+\+\+ (\S+)\n@@")
    def formatters_diff(self, old: str, new: str) -> None:
        if old == new:
            self.unformatted(old)

    def finish(self) -> None:
        if self.run.failing and self.exit_code:
            self.end_run()
