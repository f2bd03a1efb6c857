"""Lines which say that the command, its runner or its target does not exist."""

import re

from orchestrator.gate.readers.base import Reader, on

SHELL = r"(?:\S*/)?(?:(?:ba|da|z|k|a)?sh|env|[\w.-]+\.sh|xargs|timeout|nice)"
MISSING = r"(?:not found|No such file or directory|[Pp]ermission denied|Is a directory|bad interp)"
MAKE = r"g?make(?:\[\d+\])?: "
PYTHON = r"\S*(?:python|pypy)[\d.]*: "
REFUSALS = (
    rf"{PYTHON}(?:No module named|can't open file|Error while finding module spec)",
    rf"{MAKE}\*\*\* No (?:targets|rule to make target [`'][^'\n]*'\.)",
    r"npm (?:error|ERR!) (?:[Mm]issing script|enoent Could not read package|could not determine)",
    r"npm (?:error|ERR!) (?:npx canceled|No workspaces found)",
    r"Error: no test specified$",
    r" ?(?:ERR_PNPM_NO_SCRIPT|ERR_PNPM_RECURSIVE_EXEC_FIRST_FAIL|error Command \".*\" not found)",
    r"Usage Error: Couldn't find a script|error: (?:Script not found|Failed to spawn)",
    r"Command not found: |Poetry could not find a pyproject",
    r"[\w. -]+: error: (?:unrecognized arguments|argument |no such option|Missing target)",
    r"ERROR: (?:(?:file or directory )?not found: |Unknown config option|Missing required plugins)",
    r"ImportError: Start directory is not importable",
    r"mypy: (?:error: )?(?:can't|[Cc]annot) read file",
    r"error: (?:unexpected argument|no such (?:sub)?command|unrecognized subcommand)",
    r"error: (?:could not find `Cargo.toml`|no test target named|Unrecognized option)",
    r"error: package ID specification .* did not match",
    r"go: (?:go.mod file not found|cannot find main module)|go \w+: unknown command",
    r"pattern \S+ (?:directory prefix .* does not contain|lstat )|stat \S+ directory not found",
    r"flag provided but not defined: ",
    r"● Unrecognized CLI Parameter|CACError: |Invalid option '|error TS(?:5023|5057|5058)",
    r"\S*node: bad option|Could not find '|Error: No test files found",
    r"\[ERROR\] (?:Unknown lifecycle phase|The goal you specified requires a project)",
    r"Could not open input file: |ruby: No such file or directory",
)


class Launch(Reader):
    tool = "shell"

    @on(rf"((?:{SHELL}|{MAKE[:-2]}): ?.*{MISSING}.*)")
    def missing_command(self, line: str) -> None:
        status = "Error 12[67]" if self.exit_code == 2 else "exit (?:code|status):? 12[67]"
        if self.exit_code in (126, 127) or self._reports(status):
            self.refusal(line)

    @on(rf"({SHELL}: \d+: (?:cannot|Can't) open .*)")
    def missing_script(self, line: str) -> None:
        self.refusal(line)

    @on(rf"((?:{'|'.join(REFUSALS)}).*)")
    def refusal(self, line: str) -> None:
        self.blame("the command", message=line)

    def _reports(self, status: str) -> bool:
        return re.search(status, self.following(r"\Z")) is not None
