"""Checks that list what they found with no summary: go vet, and formatters that name files."""

from orchestrator.gate.readers.base import Reader, on


class Findings(Reader):
    tool = "findings"
    runs_tests = owns_output = False

    def reset(self) -> None:
        self.fails = False  # and did not merely show what it would change

    @on(r"(?:vet: )?([\w./-]+\.go:\d+):\d+: (?!can inline|inlining call|.* escape)(.*)")
    def go_finding(self, place: str, message: str) -> None:
        self.fail(place, "", message, place)
        self.fails = True

    @on(r"(Would reformat: |Diff in |would reformat |\[warn\] (?=[^\n:]+\.\w+$))(.+?):?$")
    def unformatted(self, words: str, file: str) -> None:
        self.fail(file, message="it is not formatted")
        self.fails |= words[0].isupper()

    @on(r"--- (\S+\.pyi?)\n\+\+\+ (\S+)\n@@")
    def formatters_diff(self, old: str, new: str) -> None:
        if old == new:
            self.fail(old, message="it is not formatted")

    @on(r"Oh no! |\[warn\] Code style issues found|\d+ files? would be reformatted(?!.*\.$)")
    def verdict(self) -> None:
        self.fails = True

    def finish(self) -> None:
        if self.run.failing and (self.exit_code or self.fails):
            self.end_run()
