"""Aider. It may edit only the files that it is given, and every question of its gets a no."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from adapters import aider_files, launch
from adapters.base import Command, Mode, Payer, Probe, Report, Request, Trouble, Unsupported
from adapters.events import Event, brief
from adapters.reader import EventReader
from adapters.shell import Output

PROGRAM = "aider"
REPORTS_COST = True
STREAMS = False
CREDENTIALS: Sequence[str] = ("DEEPSEEK_API_KEY", "AIDER_OPENAI_API_KEY", "AIDER_ANTHROPIC_API_KEY")

_FLAGS = [
    *("--no-pretty", "--no-stream", "--no-fancy-input", "--no-check-update", "--no-analytics"),
    *("--no-show-release-notes", "--no-show-model-warnings", "--no-detect-urls", "--no-gitignore"),
    *("--no-auto-commits", "--no-dirty-commits", "--no-auto-lint", "--no-auto-test"),
    "--no-suggest-shell-commands",
]
_NO_LITTER = [
    "--map-tokens",
    "0",
    "--chat-history-file",
    os.devnull,
    "--input-history-file",
    os.devnull,
]
_USAGE = re.compile(r"Tokens: (?P<sent>[\d.]+k?) sent,.* (?P<received>[\d.]+k?) received\.")
_COST = re.compile(r"Cost: \S+ message, \$(?P<cost>[\d.]+) session\.")
_YES_ALWAYS = re.compile(r"^[^#\n]*yes[-_]always\W+(true|yes|on|1)\b", re.IGNORECASE | re.MULTILINE)
_SKIPPED = re.compile(r"\[Yes\]: Skipping edits to (.+)")


def command(request: Request) -> Command:
    _refuse_yes_always(request)
    message = launch.private_file(request, "message", launch.prompt_as_text(request))
    argv = [PROGRAM, *_FLAGS, *_NO_LITTER, "--message-file", message]
    argv += ["--edit-format", "diff" if request.mode is Mode.EDIT else "ask"]
    argv += [*launch.option("--model", request.model), *request.args]
    if request.mode is not Mode.COMPLETE:
        editable, read_only = aider_files.choose(request)
        argv += [f"--read={file}" for file in read_only] + [f"--file={file}" for file in editable]
    # At the end of its input it would take yes for an answer. It wraps its output at COLUMNS.
    env = {"COLUMNS": "100000", "AIDER_YES_ALWAYS": "false"}
    return Command(launch.with_input(request, "n\n" * 10_000, argv), env)


def _refuse_yes_always(request: Request) -> None:
    """No flag can turn it off again."""
    for folder in (launch.home(request.env), request.root, request.cwd):
        for file in (folder / ".aider.conf.yml", folder / ".env"):
            if file.is_file() and _YES_ALWAYS.search(file.read_text(errors="replace")):
                raise Unsupported(
                    f"{file} turns on aider's yes-always, which lets it edit any file. "
                    "Remove that line; AIDER_YES_ALWAYS=true in your shell does the same for you."
                )


class AiderText(EventReader):
    """It prints no events and exits 0 after any error. A line of usage ends each reply."""

    def __init__(self, request: Request) -> None:
        super().__init__(request)
        self._reply = Output(request.mode)
        self._in_banner = False
        self._has_started = False

    def read(self, event: Event) -> None:
        return None

    def feed(self, line: str) -> str | None:
        if line.startswith("Aider v") and not self._has_started:
            self._has_started = self._in_banner = True
        elif self._in_banner:
            self._in_banner = bool(line)
            if model := re.match(r"(?:Main m|M)odel: (\S+)", line):
                self.model = model[1]
        elif usage := _USAGE.match(line):
            self.recover()
            self.say(self._reply.text.strip())
            self._reply = Output(self.request.mode)
            self.tokens = (self.tokens or 0) + _count(usage["sent"]) + _count(usage["received"])
        elif skipped := _SKIPPED.search(line):
            self.refusals.write(str(self.request.root / skipped[1].strip()))
        elif re.match(r"litellm\.\w+Error:", line):
            self.fail(line)
        elif self._has_started:
            self._reply.feed(line)
            if self.trouble and line:  # the error may go on over several lines
                self.fail(f"{self.detail.rstrip()} {line}")
        if line.startswith(("Tokens: ", "Cost: ")) and (cost := _COST.search(line)):
            self.cost_usd = float(cost["cost"])
        return brief(line) if line.startswith("Applied edit to ") else None

    def report(self, exit_code: int, stderr: str) -> Report:
        self.has_result = exit_code == 0 and self.tokens is not None
        if exit_code == 0 and self.tokens is None and not self.trouble:
            self.fail(self._reply.text[-600:] or "no reply", trouble=Trouble.CRASHED)
        return super().report(exit_code, stderr)


def _count(text: str) -> int:
    return round(float(text.removesuffix("k")) * (1000 if text.endswith("k") else 1))


def transcript(request: Request) -> AiderText:
    return AiderText(request)


def payer(env: Mapping[str, str]) -> Payer | None:
    return Payer("the API key of the provider of aider's model", is_api_key=True)


def probes(env: Mapping[str, str]) -> Sequence[Probe]:
    return launch.install_probes([PROGRAM, "--help"], _FLAGS, "pipx install --force aider-chat")


def state_paths(env: Mapping[str, str]) -> Sequence[Path]:
    return [launch.home(env) / ".aider"]
