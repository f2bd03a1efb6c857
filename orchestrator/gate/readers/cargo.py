"""`cargo test`. Each test binary is a run."""

import re

from orchestrator.gate.readers.base import EXPLAINED, Reader, on
from orchestrator.gate.readers.excerpts import LONGEST_DETAIL, message_in, numbers
from orchestrator.gate.readers.tally import Kept

SHOULD_PANIC = " - should panic"


class Cargo(Reader):
    tool = "cargo"
    announced = True
    binary = ""

    def reset(self) -> None:
        self.started = False
        self.in_list = False
        self.outputs: dict[str, str] = {}
        self.failed: Kept[str] = Kept()

    @on(r" +(?:Running (?:unittests )?(\S+) \(|(Doc-tests \S+))", opens=False)
    def next_binary(self, path: str, docs: str) -> None:
        self.finish()
        self.binary = path or docs

    @on(r"running \d+ tests?$")
    def start(self) -> None:
        self.started = True

    @on(r"test (.+?) \.\.\. (ok|ignored|FAILED)\b")
    def result(self, name: str, outcome: str) -> None:
        kept = {"ok": self.run.passed_names, "ignored": self.run.skipped_names}
        kept.get(outcome, self.failed).keep(name.removesuffix(SHOULD_PANIC))

    @on(r"---- (.+) stdout ----$", opens=False)
    def output(self, name: str) -> None:
        if len(self.outputs) < EXPLAINED:
            self.outputs[name] = self.following("---- |failures:|successes:")[-LONGEST_DETAIL:]

    @on(r"(thread '([^'\n]+)' .*panicked at .*)", opens=False)
    def uncaptured_panic(self, line: str, name: str) -> None:
        if name not in self.outputs and len(self.outputs) < EXPLAINED:
            self.outputs[name] = f"{line}\n{self.following('test |note: |FAILED|$')}"

    @on(r"failures:(?=\n    \S)", opens=False)
    def list_starts(self) -> None:
        self.in_list, self.failed = True, Kept()

    @on(r"    (\S.*)", opens=False)
    def listed(self, name: str) -> None:
        if self.in_list:
            self.failed.keep(name)

    @on(r"test result: (?:ok|FAILED)\. (\d+ passed; \d+ failed; .*)")
    def summary(self, totals: str) -> None:
        counts = numbers(totals)
        for name in self.failed if counts["failed"] else ():
            text = re.sub(r"(?m)^note: run with .*", "", self.outputs.get(name, ""))
            self.fail(name, text, *panic_in(text), self.binary)
        self.run.count(counts["failed"], counts["passed"], counts["ignored"])
        self.run.doubtful = not self.started
        self.end_run()

    @on(r"error: test failed, to rerun", opens=False)
    def stopped(self) -> None:
        self.finish()
        self.sure.partial = True

    @on(r"error: \d+ targets? failed", opens=False)
    def went_on(self) -> None:
        self.sure.partial = self.sure.crashed

    def finish(self) -> None:
        if self.started and (self.binary or self.run.passed_names or self.exit_code):
            self.end_crashed_run()


def panic_in(text: str) -> tuple[str, str]:
    """Its message and its place."""
    panic = re.search(r"panicked at (\S+:\d+):\d+:\n((?s:.*))", text)
    if not panic:
        return "", ""
    return message_in(panic[2]), "" if panic[1].startswith("/rustc") else panic[1]
