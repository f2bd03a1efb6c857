"""`go test -json`."""

import json
import re

from orchestrator.gate.readers.base import EXPLAINED, Reader, on
from orchestrator.gate.readers.excerpts import LONGEST_DETAIL
from orchestrator.gate.readers.go import message_in_log


class GoJson(Reader):
    tool = "go"
    announced = True
    owns_output = False

    def reset(self) -> None:
        self.logs: dict[tuple[str, str], str] = {}
        self.failed: set[str] = set()
        self.panicked: set[str] = set()

    @on(r'(\{(?:"(?:Time|ImportPath)":"[^"\n]*",)?"Action":"(?:pass|fail|skip|.{0,6}output)".*)')
    def event(self, line: str) -> None:
        try:
            event = {key: str(value) for key, value in json.loads(line).items()}
        except ValueError, RecursionError:
            return
        action, package, test = event["Action"], event.get("Package", ""), event.get("Test", "")
        if action.endswith("output"):
            self._output(package, test, event.get("Output", ""))
            return
        self.run.tools[self.tool] = None
        log = self.logs.pop((package, test), "")
        if test and action == "fail":
            self.fail(test, log, message_in_log(log), suite=package)
            self.failed.add(package)
        elif test:
            (self.run.note_pass if action == "pass" else self.run.note_skip)(test)
        elif action == "fail" and re.search(r"\[(?:build|setup) failed\]", log):
            self.fail_to_load(package, self.logs.pop(("", ""), ""))
        elif action == "fail" and package not in self.failed:
            self.run.crashed = self.run.partial = True
            self.blame(package, "".join(self.logs.values()) + log)

    def _output(self, package: str, test: str, text: str) -> None:
        if text.startswith("panic: "):
            self.panicked.add(package)
        log = self.logs.get((package, test), "")
        if len(self.logs) < EXPLAINED and len(log) < LONGEST_DETAIL:
            framing = text.lstrip().startswith(("=== ", "--- ", "# "))
            self.logs[package, test] = log + text * (not framing)

    def finish(self) -> None:
        if self.run.tools:
            self.run.partial |= not self.panicked.isdisjoint(self.failed)
            self.end_run()
