"""Home-made test scripts: `ok name`, `FAIL name: message`, and perhaps `3 passed, 1 failed`."""

from orchestrator.gate.readers.base import Reader, on
from orchestrator.gate.readers.excerpts import numbers

NAME = r"(?!:?[ \t]*+\d++ *+(?:$|[,|/]|[A-Z]+:)):?[ \t]++(?:- )?(\S.*)"  # `FAIL: 0` is a total
CRASH = r"Traceback \(most recent|Node\.js v\d|.*?(?:Segmentation fault|Aborted|core dumped)"


class Plain(Reader):
    tool = "plain"
    owns_output = False

    def reset(self) -> None:
        self.explained = self.died = False
        self.last_pass = 0

    @on(rf"(?:ok|PASS|PASSED(?=:)|\[PASS\]){NAME}")
    def passed(self, name: str) -> None:
        self.run.note_pass(name)
        self.died, self.last_pass = False, self.position

    @on(rf"(?:skip|SKIP|\[SKIP\]){NAME}")
    def skipped(self, rest: str) -> None:
        self.run.note_skip(rest.partition(": ")[0])

    @on(rf"(?:FAIL|FAILED(?=:)|\[FAIL\]|not ok){NAME}")
    def failed(self, rest: str) -> None:
        name, _, message = rest.partition(": ")
        self.explained = self.explained or any(map(str.isalpha, message)) or name.count(" ") > 1
        self.fail(name, self.following(r"\S"), message)

    @on(r"(?:\w+: )?(\d+ passed, \d+ failed|\d+ failed, \d+ passed)(, \d+ skipped)?\.?$")
    def summary(self, totals: str, skipped: str) -> None:
        counts = numbers(totals + skipped)
        self.run.count(counts["failed"], counts["passed"], counts["skipped"] or self.run.skipped)
        self.run.doubtful = True
        self.end_run()

    @on(r"(?i:passed): +(\d+)[,\n] *(?i:failed): +(\d+)$")
    def labelled_summary(self, passed: str, failed: str) -> None:
        self.summary(f"{passed} passed, {failed} failed", "")

    @on(CRASH, opens=False)
    def crash(self) -> None:
        self.died = True

    def finish(self) -> None:
        run = self.run
        run.crashed = run.partial = self.died and not run.failing and self.exit_code != 0
        if run.passed or (run.failing and (self.exit_code or self.explained)):
            run.doubtful = True
            self.end_run(self.last_pass)
