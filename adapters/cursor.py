"""Cursor's `cursor-agent`. Written from its documentation; it has never been run."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from adapters import launch
from adapters.allowed_commands import allowed_commands
from adapters.base import Command, Mode, Payer, Probe, Report, Request
from adapters.events import Event, parse
from adapters.failures import classify
from adapters.reader import EventReader

PROGRAM = "cursor-agent"
REPORTS_COST = False
STREAMS = True
CREDENTIALS: Sequence[str] = ("CURSOR_API_KEY",)

_FLAGS = ["--print", "--trust", "--output-format", "stream-json", "--sandbox", "enabled"]
_EDIT_CALLS = ("editToolCall", "writeToolCall", "deleteToolCall")
_REFUSALS = {"rejected", "permissionDenied", "writePermissionDenied"}
_USAGE = ("inputTokens", "cacheReadTokens", "cacheWriteTokens", "outputTokens")


def command(request: Request) -> Command:
    """`--force` would permit whatever is not denied, so the rules allow what a round needs."""
    own = _config_folder(request.env) / "cli-config.json"
    config = parse(own.read_text(errors="replace").strip()) if own.is_file() else {"version": 1}
    config |= {"approvalMode": "allowlist", "permissions": _permissions(request)}
    launch.private_file(request, "cli-config.json", json.dumps(config))
    argv = [PROGRAM, *_FLAGS, "--workspace", str(request.cwd)]
    if request.mode is not Mode.EDIT:
        argv += ["--mode", "ask"]
    argv += [*launch.option("--model", request.model), *request.args]
    argv = launch.with_input(request, launch.prompt_as_text(request), argv)
    return Command(argv, {"CURSOR_CONFIG_DIR": str(request.scratch)})


def _permissions(request: Request) -> dict[str, list[str]]:
    root = request.root
    if request.mode is Mode.COMPLETE:
        return {"allow": [], "deny": ["Read(**)", "Write(**)", "Shell(*)"]}
    allow, deny = [f"Read({root}/**)"], [f"Read({root / file})" for file in request.unreadable]
    if request.mode is Mode.EDIT:
        # A rule sees only a command's first word, so `python -m pytest` would allow any Python.
        programs = [rule.text for rule in allowed_commands(request) if rule.takes_arguments]
        allow += [f"Write({root}/**)", *(f"Shell({name})" for name in programs if " " not in name)]
        deny += [f"Write({root / file})" for file in request.protected]
    return {"allow": allow, "deny": deny}


class CursorEvents(EventReader):
    def read(self, event: Event) -> str | None:
        match event:
            case {"type": "system", "subtype": "init", "model": str(model)}:
                self.model = model
            case {"type": "assistant", "message": {"content": blocks}}:
                return self.say("".join(block.get("text", "") for block in blocks))
            case {"type": "tool_call", "call_id": call_id, "tool_call": calls}:
                tool = next((name for name in calls if name.endswith("ToolCall")), "")
                if event["subtype"] == "started":
                    arguments = calls[tool]["args"]
                    target = arguments.get("path") or arguments.get("command", "")
                    return self.call_started(call_id, tool.removesuffix("ToolCall"), target)
                _, target = self.call_ended(call_id)
                outcome = calls[tool]["result"].keys()
                if tool in _EDIT_CALLS and "success" not in outcome:
                    self.refusals.write(target, denied=bool(_REFUSALS & outcome))
                elif tool == "shellToolCall" and _REFUSALS & outcome:
                    self.refusals.command(target)
            case {"type": "result"}:
                self.has_result = True
                if event.get("is_error"):
                    self.fail(event.get("result") or "the turn failed")
                elif not self.last_words:  # `result` joins all that was said
                    self.say(event.get("result", ""))
                self.tokens = sum(int(event["usage"].get(key, 0)) for key in _USAGE)
        return None

    def report(self, exit_code: int, stderr: str) -> Report:
        if not self.has_result and exit_code == 1 and classify(stderr):
            self.fail(stderr.strip())  # a failure has no event, only text
        return super().report(exit_code, stderr)


def transcript(request: Request) -> CursorEvents:
    return CursorEvents(request)


def payer(env: Mapping[str, str]) -> Payer | None:
    return Payer("your Cursor plan", is_api_key=False)


def probes(env: Mapping[str, str]) -> Sequence[Probe]:
    flags = ["--trust", "--workspace", "--sandbox", "--mode"]
    install = "curl https://cursor.com/install -fsS | bash"
    return launch.install_probes([PROGRAM, "--help"], flags, install)


def _config_folder(env: Mapping[str, str]) -> Path:
    xdg = env.get("XDG_CONFIG_HOME")
    default = Path(xdg, "cursor") if xdg else launch.home(env) / ".cursor"
    return Path(env.get("CURSOR_CONFIG_DIR") or default)


def state_paths(env: Mapping[str, str]) -> Sequence[Path]:
    return [_config_folder(env)]
