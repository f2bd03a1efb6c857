"""Home-made test scripts that print `ok name` and `FAIL name: message`."""

from orchestrator.gate.readers.base import Reader, on


class Plain(Reader):
    tool = "plain"
    owns_output = False

    def reset(self) -> None:
        self.explained = False

    @on(r"(?:ok|PASS|\[PASS\]):?[ \t]++(?:- )?(\S.*)")
    def passed(self, name: str) -> None:
        self.run.note_pass(name)

    @on(r"(?:skip|SKIP|\[SKIP\]):?[ \t]++(\S.*)")
    def skipped(self, rest: str) -> None:
        self.run.note_skip(rest.partition(": ")[0])

    @on(r"(FAIL |(?:FAIL:|FAIL\t|\[FAIL\]|not ok ))[ \t]*+(?:- )?(\S.*)")
    def failed(self, word: str, rest: str) -> None:
        name, _, message = rest.partition(": ")
        self.explained |= word == "FAIL " and bool(message)
        self.fail(name, self.following(r"\S"), message)

    def finish(self) -> None:
        run = self.run
        if run.passed or (run.failing and (self.exit_code or self.explained)):
            run.doubtful = True
            self.end_run()
