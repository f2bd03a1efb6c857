"""RuboCop."""

from orchestrator.gate.readers.base import Reader, on


class Rubocop(Reader):
    tool = "rubocop"
    runs_tests = owns_output = False

    @on(r"([^\s:]++:\d+):\d+: [RCWEF]: (?:\[Correctable\] )?([A-Z][\w/]+: .*)")
    def offense(self, place: str, message: str) -> None:
        self.fail(place, "", message, place)

    @on(r"\d+ files? inspected, (?:no|\d+) offenses? detected")
    def summary(self) -> None:
        self.end_run()

    def finish(self) -> None:
        if self.run.failing:  # some formats have no summary
            self.end_run()
