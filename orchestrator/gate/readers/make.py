"""A `test` target that is not .PHONY runs nothing once a file or folder has its name."""

from orchestrator.gate.readers.base import Reader, on


class Make(Reader):
    tool = "make"

    @on(r"g?make(?:\[\d+\])?: [`']tests?' is up to date\.$")
    def ran_nothing(self) -> None:
        self.run.doubtful = True
        self.end_run()
