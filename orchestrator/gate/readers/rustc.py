"""Rust's compiler and clippy. Errors are a broken suite, or findings where cargo only checks."""

from orchestrator.gate.readers.base import Reader, on


class Rustc(Reader):
    tool = "cargo"
    owns_output = False
    only_checks = False

    @on(r" +Checking \S+ v\d|.{0,20}cargo (?:clippy|check)\b")
    def checking(self) -> None:
        self.only_checks = True

    @on(r"error(?:\[E\d+\])?: (.*)\n *--> (.+\.rs:\d+):\d+$")
    def error(self, message: str, place: str) -> None:
        text = self.following("$")
        self.only_checks |= "rust-clippy" in text
        (self.fail if self.only_checks else self.blame)(place, text, message, place)

    @on(r"error: aborting due to")
    def run_without_cargo(self) -> None:
        run = self.run
        run.failures.keep_all(run.load_errors)
        run.failing += len(run.load_errors)
        run.load_errors.clear()
        run.doubtful = bool(run.failing)
        self.gave_up()

    @on(r"error: (?:could not compile|failed to run custom build command)")
    def gave_up(self) -> None:
        self.run.broken = not self.run.failing
        self.runs_tests = self.run.broken
        self.end_run()
