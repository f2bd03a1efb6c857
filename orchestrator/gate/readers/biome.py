"""Biome. A warning looks like an error but for its mark."""

from orchestrator.gate.readers.base import Reader, on


class Biome(Reader):
    tool = "biome"
    runs_tests = owns_output = False

    @on(r"(\S+?\.\w+(?::\d+)?)(?::\d+)? ([\w/]+) .*━\n\n  [\N{MULTIPLICATION SIGN}✖] (.*)")
    def error(self, place: str, rule: str, message: str) -> None:
        self.fail(place, self.following(r"\S"), f"{rule}: {message}", place)

    @on(r"Checked \d+ files? in .*(?:\nFound (\d{1,12}) errors?\.)?")
    def summary(self, errors: str) -> None:
        self.run.failing = int(errors or 0)
        self.end_run()
