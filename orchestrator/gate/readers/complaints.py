"""A tool's own word that it failed although no test did. A pipe can hide its exit code."""

import re

from orchestrator.gate.readers.base import Reader, on
from orchestrator.gate.readers.launch import REFUSALS, SHELL
from orchestrator.gate.readers.reach import BANNER
from orchestrator.gate.scripts import EXCUSE

THRESHOLDS = (
    r"Coverage failure: total of ",
    r"FAIL Required test coverage of ",
    r"Coverage for .* does not meet ",
    r"[\d.]+% \w+ coverage does not meet ",
    r'(?:"global" |\S+ )?coverage threshold for .* not met',
    r"(?:Line|Branch) coverage \(.*\) is below the expected",  # SimpleCov
    r"Vitest caught \d+ unhandled error",
)
CHECKERS = (
    r"(?:python[\d.]*|py\.?test|tox|nox|coverage|ruff|mypy|pyright|flake8|pylint|black|uv|poetry"
    r"|node|np[mx]|pnpm|yarn|jest|vitest|mocha|eslint|prettier|tsc|go|cargo|mvn|make|ctest|gcc"
    r"|javac?|ruby|bundle|rake|rspec|php|phpunit|bats|prove|shellcheck)"
)
SOME_FAILED = (
    r"(?i:\b[1-9]\d* (?:tests? )?fail(?:ed|ing|ures?)(?![ \w]*[a-z]{4})|\bfail(?:ed|ures): +[1-9])"
)
OTHERS = r"(?i:\d (?:tests?|specs?|examples?|pass\w*)\b|\b(?:pass\w*|total|tests(?: run)?): +\d)"
TOOL_FAILURES = (
    r"g?make(?:\[\d+\])?: \*\*\* ",
    r"npm (?:error|ERR!) |\W*ELIFECYCLE\b|\W*ERR_PNPM_|error Command failed with exit code",
    r'ERROR: "\S+" exited with \d',  # npm-run-all
    r"Oops! Something went wrong! :\(",  # ESLint
    r"\[INFO\] BUILD FAILURE$|\[ERROR\] Failed to execute goal|BUILD FAILED in |rake aborted!",
    r"  evaluation failed :\(|ERROR: +\S+: commands failed|nox > Session \S+ failed",
    r"\S.*\.{5}Failed\n- hook id: ",  # pre-commit
    r"ERROR: (?:usage: \S*pytest|\S+\.py \[|(?:file or directory )?not found: )",
    r"ruff failed$|error: [Cc]annot format |ERROR: .* Imports are incorrectly",
    r"go: (?:.* requires |go.mod file not|cannot |errors? |updates to go.mod needed)",
    r"error: (?:no matching package|failed to (?:parse|load|select|get|download) )",  # Cargo
    r"collect2: error: |CMake Error",
    r"\S+: (?:line )?\d+: [Ss]yntax error",  # of a shell script
    rf"{SHELL}: (?:.*[ /])?{CHECKERS}'?: (?:(?:command )?not found|No such file)",
    rf"\S+: No module named '?(?:{CHECKERS})'?$",
)
PROGRAM_FAILURES = (
    rf"{SHELL}: (?!.*\b(?:tput|clear): ).*(?:not found|No such file.*|Permission denied)$",
    rf"(?:{SHELL}: .*)?(?:Segmentation fault|Aborted)(?: \(core dumped\))?(?:$|  )",
    r"(?:PHP )?(?:Fatal|Parse) error: |Exception in thread \"main\" ",
    r"\S+:\d+:in [`'].*\((?:\w+::)*\w*Error\)$",  # Ruby
    r"panic: .*(?=\n(?:.*\n){1,3}goroutine \d)|thread 'main' .*panicked at ",
    r"AssertionError \[ERR_ASSERTION\]",
    *REFUSALS,
)
NEVER_MEANT = re.compile(
    r"(?:Assertion|Import|ModuleNotFound|Syntax|Indentation|Name|Reference)Error\b(?!.*JSON)"
    r"|Error.*: Cannot find (?:module|package)"
)
MISSING = re.compile(r"not found$|No module named")
LOGGED = re.compile(r"\b(?:ERROR|WARN\w*|CRITICAL|DEBUG|INFO)\b|(?i:expect|ignor|retry|handled)")
TAKEN_WELL = re.compile(
    r"(?i)\bok\b|pass|success|good|[✓✔]|expect|ignor|retr[yi]|handled|recover|continu|skip|fall"
)
STACK = re.compile(r"$|\s|#\d|goroutine |Stack trace:|\S+\(.*\)$")
LAST_WORDS = 3  # lines that a script may still print after its last command


class _Search(Reader):
    """Counts nothing, and keeps the lines that it finds."""

    tool = "complaints"

    def keep(self, line: str) -> None:
        self.blame("the command", message=line)


class Thresholds(_Search):
    """These stand within a runner's own report."""

    @on(rf"(?:ERROR: |Jest: |\S Error: )?((?:{'|'.join(THRESHOLDS)}).*)")
    def missed(self, line: str) -> None:
        self.keep(line)


class Totals(_Search):
    """Those of a runner that no reader knows."""

    @on(rf"(?=.{{0,100}}?{SOME_FAILED})(.{{0,100}}?{OTHERS}.*)")
    def some_failed(self, line: str) -> None:
        self.keep(line)


class Excuses(_Search):
    """A script's own word that a step may fail, or has to."""

    @on(rf"(?![\s\d]|.{{0,200}}?\w:\d)(.{{0,100}}?{EXCUSE}.*)")
    def excuse(self, line: str) -> None:
        self.keep(line)


class Complaints(_Search):
    """A check may start a program that is to fail, so what stands around a crash decides."""

    @on(rf"((?:{'|'.join(TOOL_FAILURES)}).*)")
    def tool_failed(self, line: str) -> None:
        self.keep(line)

    @on(r"[.FEsxX]*+Traceback \(.*(?=\n  File .* in (?:<module>|_run_module_as_main)$)")
    def python_died(self) -> None:
        crash = re.match(r"(?s)(.*?)\n(\S[^\n]*)(.*)", self.following(r"\Z"))
        line_before = self.preceding(r"\Z").rpartition("\n")[2]
        if crash and "try:" not in crash[1] and not LOGGED.search(line_before):
            self._died(crash[2], crash[3])

    @on(r'  File ".*", line \d+\n(?: .*\n){0,3}((?:Syntax|Indentation|Tab)Error: .*)')
    def python_did_not_parse(self, error: str) -> None:
        self._died(error, self.following(r"\Z"))

    @on(r"Node\.js v[\d.]+$")
    def node_died(self) -> None:
        errors = re.findall(r"(?m)^\w*Error\b.*", self.preceding("(?!)")) or ["node crashed"]
        self._died(errors[-1], self.following(r"\Z"))

    @on(rf"((?:{'|'.join(PROGRAM_FAILURES)}).*)")
    def program_failed(self, line: str) -> None:
        """A script that tries bad arguments on purpose has banners too."""
        self._died(line, self.following(r"\Z"), until=BANNER if MISSING.search(line) else "$")

    def _died(self, error: str, rest: str, until: str = BANNER) -> None:
        after = [line for line in rest.splitlines() if not STACK.match(line)]
        went_on = next((n for n, line in enumerate(after) if re.match(until, line)), len(after))
        taken_well = TAKEN_WELL.search("\n".join(after[:went_on]))
        ended_there = len(after) <= LAST_WORDS and MISSING.search(error)
        if NEVER_MEANT.match(error) or ended_there or not (taken_well or went_on > LAST_WORDS):
            self.keep(error)
