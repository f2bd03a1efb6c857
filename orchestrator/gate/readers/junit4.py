"""JUnit 4's own runner, JUnitCore."""

from orchestrator.gate.readers.base import Reader, on


class Junit4(Reader):
    tool = "junit4"
    announced = True

    @on(r"JUnit version 4")
    def start(self) -> None:
        """It opens the run, and so hides what the tests print."""

    @on(r"\d+\) (.+\([\w.$]+\))$", opens=False)
    def report(self, name: str) -> None:
        self.fail(name, self.following(r"\d+\) |FAILURES!!!"))

    @on(r"OK \((\d{1,12}) tests?\)$|Tests run: (\d{1,12}),  Failures: (\d{1,12})$")
    def summary(self, all_passed: str, ran: str, failed: str) -> None:
        failing = int(failed or 0)
        self.run.count(failing, int(all_passed or ran) - failing, 0)
        self.end_run()

    def finish(self) -> None:
        if self.began is not None:
            self.end_crashed_run()
