"""The Test Anything Protocol, as node, bats, tape, mocha and Perl write it."""

import re

from orchestrator.gate.readers.base import Reader, on
from orchestrator.gate.readers.excerpts import error_in, message_in

NODE_SUITE = r"\n *---\n *duration_ms.*\n *type: 'suite'"
TIME = re.compile(r" # time=.*| in \d+ms$")
DIRECTIVE = re.compile(r"(?i)(?<!\\)# *(?:skip|todo)")


class Tap(Reader):
    tool = "tap"

    def reset(self) -> None:
        self.planned: int | None = None
        self.seen = 0  # results at the top level, which the plan counts
        self.versioned = False

    @on(r"TAP version \d+$")
    def start(self) -> None:
        self.finish()
        self.began, self.versioned = self.position, True

    @on(r"1\.\.(\d{1,12})(?: +#.*)?$")
    def plan(self, planned: str) -> None:
        if self.planned is not None:
            self.finish()
        self.planned = int(planned)

    @on(rf"((?:    )*)(not )?ok (\d{{1,12}})\b(?: -)? ?(.*)({NODE_SUITE})?")
    def result(self, nesting: str, failed: str, number: str, rest: str, suite: str) -> None:
        if not nesting:
            if number == "1" and self.seen and self.seen == self.planned:
                self.finish()
            self.seen += 1
        if suite or rest.endswith(" {"):
            return
        name, *directive = DIRECTIVE.split(rest, maxsplit=1)
        name = TIME.sub("", name.rstrip()).strip() or number
        if directive:
            self.run.note_skip(name)
        elif not failed:
            self.run.note_pass(name)
        else:
            text = self.following(r" *(?:(?:not )?ok \d|\.\.\.$|1\.\.\d|# Subtest)|# tests")
            text = re.sub(r"(?m)^ *(?:# ?|---$|(?:duration_ms|type|failureType):.*)", "", text)
            if "\nexitCode:" in re.sub(r"\n +", "\n", text):  # node's report of a whole file
                crash = self.preceding(r"(?:not )?ok \d|TAP version").replace("\n# ", "\n")
                self.fail_to_load(name, crash, error_in(crash))
            else:
                self.fail(name, text, _message(text))

    @on(r" *Bail out!")
    def bailed_out(self) -> None:
        self.run.partial = True

    @on(r"# tests \d+\n# suites \d+\n# pass (\d+)\n# fail (\d+)\n# cancelled (\d+)")
    def node_totals(self, passed: str, failed: str, cancelled: str) -> None:
        left_out = re.findall(r"# (?:skipped|todo) (\d{1,12})", self.following("# duration"))
        failing = int(failed) + int(cancelled) - self.run.unloaded
        self.run.count(failing, int(passed), sum(map(int, left_out)) or self.run.skipped)
        self.seen = max(self.seen, self.planned or 0)  # `tail` may have cut the results off
        self.finish()

    @on(r"# tests \d+\n# pass +(\d{1,12})\n# fail +(\d{1,12})$")
    def tape_totals(self, passed: str, failed: str) -> None:
        if self.seen < (self.planned or 0):
            self.node_totals(passed, failed, "0")

    def finish(self) -> None:
        if self.planned is not None or self.versioned:
            self.run.crashed = self.planned is None
            self.run.partial |= self.planned is None or self.seen < self.planned
            self.end_run()
        else:
            self.drop_run()  # numbered lines alone are the plain style


def _message(text: str) -> str:
    error = re.search(r"(?m)^ *(?:error|message): (?:[|>]-?\n)?((?s:.*))", text)
    return message_in(error[1] if error else re.sub(r"(?m)^ *\(in test file.*", "", text))
