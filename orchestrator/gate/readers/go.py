"""`go test`, with or without -v. Each package is a run."""

import re
from dataclasses import replace

from orchestrator.gate.readers.base import EXPLAINED, Reader, on
from orchestrator.gate.readers.excerpts import LONGEST_DETAIL, message_in
from orchestrator.gate.readers.tally import Kept


class Go(Reader):
    tool = "go"

    def reset(self) -> None:
        self.verbose = self.said_fail = False
        self.announced = True
        self.running = ""
        self.logs: dict[str, str] = {}

    @on(r"(PASS|FAIL)$", opens=False)
    def own_verdict(self, verdict: str) -> None:
        """That of the test binary, whose TestMain may still exit 0."""
        self.announced, self.said_fail = self.verbose, verdict == "FAIL"

    @on(r"(?:\t\S+\t\t)?=== (?:RUN|CONT|NAME) +(\S+)")
    def started(self, name: str) -> None:
        self.verbose, self.running = True, name

    @on(r"(?: *|[^\n-]{1,200})--- (PASS|FAIL|SKIP): (\S+) \([\d.]+s\)$")
    def result(self, outcome: str, name: str) -> None:
        log = self.logs.pop(name, "")
        if outcome == "PASS":
            self.run.note_pass(name)
        elif outcome == "SKIP":
            self.run.note_skip(name)
        else:
            log = log or self.following(r" *--- |FAIL|=== |exit status")
            self.fail(name, log, message_in_log(log))

    @on(r"( +[\w./-]+\.go:\d+: .*(?:\n {8}(?! *--- ).*){0,30})", opens=False)
    def log_line(self, line: str) -> None:
        log = self.logs.get(self.running, "")
        if self.verbose and len(self.logs) < EXPLAINED and len(log) < LONGEST_DETAIL:
            self.logs[self.running] = f"{log}{line[:LONGEST_DETAIL]}\n"

    @on(r"((?:panic|fatal error): .*)")
    def panic(self, line: str) -> None:
        self.run.partial = True
        failures = self.run.failures
        if not (self.run.load_errors or (failures and failures[-1].message == line)):
            self.blame("panic", self.following("FAIL\t"), line)

    @on(r"# \S+(?: \[\S+\])?(?=\n(?:\S+\.go:\d|# \[|package ))", opens=False)
    def build_output(self) -> None:
        """It opens a run, so that what follows is not counted again as diagnostics.

        Where every package passes, it came from `go vet` or `go build` instead.
        """
        if self.began is None and (self.exit_code or " failed]" in self.following(r"\Z")):
            self.began = self.position

    @on(r"(?:vet: )?(\S+\.go:\d+)(?::\d+)?: (.*)", opens=False)
    def compile_error(self, place: str, message: str) -> None:
        self.blame(place, self.following(r"\S"), message, place)

    @on(r"FAIL\t(\S+) \[(?:build|setup) failed\]")
    def not_built(self, package: str) -> None:
        if package[0] not in "./":  # else a path that names no package
            self.fail_to_load(package, message="it does not build")
        self.end_run()

    @on(r"(ok  |FAIL|\?   )\t(\S+)\t(.*)")
    def package_result(self, verdict: str, package: str, rest: str) -> None:
        run = self.run
        printed, run.failures = run.failures, Kept()
        if verdict == "FAIL" or (self.said_fail and run.failing):
            run.failures.keep_all([replace(failure, suite=package) for failure in printed])
            run.crashed = not run.failing
            run.partial |= run.crashed
        else:
            if run.failing and not self.verbose:
                self.began = None  # another runner's tests printed that
            run.failing, run.partial, run.load_errors = 0, False, Kept()
        run.passes_unknown = not (self.verbose or run.passed or "[no test" in rest or run.crashed)
        self.end_run()

    @on(r"\t\S+\t\tcoverage: ")
    def package_without_tests(self) -> None:
        self.end_run()

    def finish(self) -> None:
        """A test binary that is run by hand prints no line for its package."""
        if self.run.failing or self.run.passed:
            self.run.passes_unknown = not self.verbose
            self.run.doubtful = True
            self.end_run()


def message_in_log(log: str) -> str:
    """Without the place, which comes first."""
    return message_in(re.sub(r"^\s*\S+\.go:\d+: *|\s*Error Trace:.*", "", log))
