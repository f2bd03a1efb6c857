"""Gemini CLI, restricted by a policy file."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import tomlkit

from adapters import launch
from adapters.allowed_commands import allowed_commands
from adapters.base import Command, Mode, Payer, Probe, Report, Request, Trouble
from adapters.events import Event
from adapters.reader import EventReader

PROGRAM = "gemini"
REPORTS_COST = False
STREAMS = True
CREDENTIALS: Sequence[str] = ("GEMINI_API_KEY", "GOOGLE_API_KEY")

_FLAGS = [
    *("--skip-trust", "--output-format", "stream-json", "--approval-mode", "default"),
    *("--extensions", "none", "--allowed-mcp-server-names", "none"),
]
_READ_TOOLS = ["read_file", "list_directory", "glob", "grep_search"]
_EDIT_TOOLS = ["replace", "write_file"]
_SHELL = "run_shell_command"
_SYSTEM_SETTINGS = (
    "/etc/gemini-cli/settings.json",
    "/Library/Application Support/GeminiCli/settings.json",
)
_OVERRIDES = {"hooksConfig": {"enabled": False}, "general": {"maxAttempts": 3}}
_MOST_PROTECTED = 500
_NO_LOGIN = 41
_STATUS_BY_EXIT_CODE = {status % 256: status for status in (400, 401, 403, 404, 429, 500, 503)}


def command(request: Request) -> Command:
    policy = launch.private_file(request, "policy.toml", tomlkit.dumps({"rule": _rules(request)}))
    argv = [PROGRAM, *_FLAGS, "--policy", policy, *launch.option("--model", request.model)]
    if request.cwd != request.root:
        argv += ["--include-directories", str(request.root)]
    env = {}
    variable = "GEMINI_CLI_SYSTEM_SETTINGS_PATH"
    if variable not in request.env and not any(map(os.path.exists, _SYSTEM_SETTINGS)):
        env[variable] = launch.private_file(request, "settings.json", json.dumps(_OVERRIDES))
    prompt = re.sub(r"(?<!\\)@", r"\\@", launch.prompt_as_text(request))  # `@path` attaches a file
    return Command(launch.with_input(request, prompt, [*argv, *request.args]), env)


def _rules(request: Request) -> list[dict[str, object]]:
    """These priorities outrank the tools that the user's settings allow."""
    allow, deny = {"decision": "allow", "priority": 998}, {"decision": "deny", "priority": 999}
    rules = [{"toolName": "*", "decision": "deny", "priority": 997}]
    if request.mode is not Mode.COMPLETE:
        rules.append({"toolName": _READ_TOOLS, **allow})
        for file in request.unreadable:
            rules.append({"toolName": "read_file", "argsPattern": _naming(request, file), **deny})
    if request.mode is Mode.EDIT:
        rules.append({"toolName": _EDIT_TOOLS, **allow})
        for allowed in allowed_commands(request):
            line = _in_json(allowed.text) + ('[ "]' if allowed.takes_arguments else '"')
            rules.append({"toolName": _SHELL, "commandRegex": line, **allow})
        for file in launch.most_relevant(request, request.protected, _MOST_PROTECTED):
            rules.append({"toolName": _EDIT_TOOLS, "argsPattern": _naming(request, file), **deny})
    return rules


def _naming(request: Request, file: str) -> str:
    path = request.root / file
    relative = os.path.relpath(path, request.cwd)
    return rf'"file_path":"({_in_json(str(path))}|(\./)?{_in_json(relative)})"'


def _in_json(text: str) -> str:
    """A pattern in RE2's syntax, for the text as it stands in a tool's JSON arguments."""
    return re.sub(r"[\\.+*?()|\[\]{}^$]", r"\\\g<0>", json.dumps(text, ensure_ascii=False)[1:-1])


class GeminiEvents(EventReader):
    def read(self, event: Event) -> str | None:
        match event:
            case {"type": "init", "model": str(model)}:
                self.model = model
            case {"type": "message", "role": "assistant", "content": str(text)}:
                self.say(self.last_words + text)
            case {"type": "tool_use", "tool_name": tool, "parameters": arguments}:
                self.say("")
                target = arguments.get("file_path") or arguments.get("command", "")
                return self.call_started(event["tool_id"], tool, target)
            case {"type": "tool_result"}:
                tool, target = self.call_ended(event["tool_id"])
                denied = event.get("error", {}).get("type") in (
                    "policy_violation",
                    "tool_not_registered",
                )
                if tool in _EDIT_TOOLS and event["status"] == "error":
                    self.refusals.write(target, denied=denied)
                elif tool == _SHELL and denied:
                    self.refusals.command(target)
            case {"type": "result"}:
                self.has_result = True
                if event["status"] != "success":
                    self.fail(event.get("error", {}).get("message", "the turn failed"))
                self.tokens = int(event["stats"]["total_tokens"])
        return None

    def report(self, exit_code: int, stderr: str) -> Report:
        if self.trouble is Trouble.CRASHED:
            self.fail(self.detail, _STATUS_BY_EXIT_CODE.get(exit_code))
        elif dropped := re.search(r"^.*Policy file error.*", stderr, re.MULTILINE):
            self.fail(dropped[0], trouble=Trouble.BAD_INVOCATION)  # it runs on without that rule
        report = super().report(exit_code, stderr)
        return replace(report, trouble=Trouble.AUTH) if exit_code == _NO_LOGIN else report


def transcript(request: Request) -> GeminiEvents:
    return GeminiEvents(request)


def payer(env: Mapping[str, str]) -> Payer | None:
    return launch.key_payer(env, CREDENTIALS)


def probes(env: Mapping[str, str]) -> Sequence[Probe]:
    flags = ["--skip-trust", "--policy", "stream-json"]
    return launch.install_probes([PROGRAM, "--help"], flags, "npm install -g @google/gemini-cli")


def state_paths(env: Mapping[str, str]) -> Sequence[Path]:
    return [Path(env.get("GEMINI_CLI_HOME") or launch.home(env)) / ".gemini"]
