"""GitHub Copilot CLI."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from adapters import launch
from adapters.allowed_commands import allowed_commands
from adapters.base import Command, Mode, Payer, Probe, Report, Request, Trouble
from adapters.events import Event, parse, patched_paths, unknown_shapes_ignored
from adapters.reader import EventReader

PROGRAM = "copilot"
REPORTS_COST = False
STREAMS = True
_PROVIDER_KEYS = ("COPILOT_PROVIDER_API_KEY", "COPILOT_PROVIDER_BEARER_TOKEN")
CREDENTIALS: Sequence[str] = (*_PROVIDER_KEYS, "COPILOT_GITHUB_TOKEN", "GH_TOKEN", "GITHUB_TOKEN")

_FLAGS = [
    *("--no-ask-user", "--no-auto-update", "--no-custom-instructions"),
    *("--disable-builtin-mcps", "--disallow-temp-dir"),
]
_TOOLS = {
    Mode.EDIT: "view,grep,rg,glob,edit,create,apply_patch,bash",
    Mode.REVIEW: "view,grep,rg,glob",
    Mode.COMPLETE: "none",  # an empty list would mean all of them
}
_MOST_PROTECTED = 500
_USAGE_FILE = "usage.json"


def command(request: Request) -> Command:
    argv = [PROGRAM, *_FLAGS, "--output-format=json", f"--available-tools={_TOOLS[request.mode]}"]
    argv += ["--usage-output-file", str(request.scratch / _USAGE_FILE)]
    argv += [f"--secret-env-vars={','.join(CREDENTIALS)}", *launch.option("--model", request.model)]
    if request.cwd != request.root:
        argv += ["--add-dir", str(request.root)]
    argv += [f"--deny-tool=read({_pattern(request, file)})" for file in request.unreadable]
    if request.mode is Mode.EDIT:
        argv.append("--allow-tool=write")
        # A rule such as `python -m pytest` never matches, but `python` would allow any code.
        argv += [
            f"--allow-tool=shell({rule.text}:*)"
            for rule in allowed_commands(request)
            if rule.takes_arguments and re.fullmatch(r"[\w./ -]+", rule.text)
        ]
        for file in launch.most_relevant(request, request.protected, _MOST_PROTECTED):
            argv.append(f"--deny-tool=write({_pattern(request, file)})")
    argv = launch.with_input(request, launch.prompt_as_text(request), [*argv, *request.args])
    return Command(argv, {"COPILOT_ALLOW_ALL": "false"})


def _pattern(request: Request, file: str) -> str:
    """A rule with a parenthesis in it keeps the CLI from starting."""
    return re.sub(r"[()\[\]{},\n]", "?", str(request.root.resolve() / file))


class CopilotEvents(EventReader):
    def read(self, event: Event) -> str | None:
        match event:
            case {"type": "assistant.message", "data": {"content": str(text)} as message}:
                self.recover()
                self.model = str(message["model"]) if "model" in message else None
                return self.say(text)
            case {"type": "tool.execution_start", "data": call}:
                return self.call_started(call["toolCallId"], call["toolName"], _target(call))
            case {"type": "tool.execution_complete", "data": call}:
                tool, target = self.call_ended(call["toolCallId"])
                denied = call.get("error", {}).get("code") == "denied"
                if tool in ("edit", "create") and not call["success"]:
                    self.refusals.write(target, denied=denied)
                elif tool == "apply_patch" and denied:
                    self.refusals.patch(target.split("\n"))
                elif tool == "bash" and denied:
                    self.refusals.command(target)
            case {"type": "session.error", "data": error}:
                known = {"authentication": Trouble.AUTH, "quota": Trouble.NO_CREDIT}
                self.fail(error["message"], error.get("statusCode"), known.get(error["errorType"]))
            case {"type": "abort"}:  # its result then claims success
                self.fail("it was ended early", trouble=Trouble.CRASHED)
            case {"type": "result"}:
                self.has_result = True
                if event["exitCode"] and not self.trouble:
                    self.fail(f"exit status {event['exitCode']}", trouble=Trouble.CRASHED)
        return None

    def report(self, exit_code: int, stderr: str) -> Report:
        with suppress(OSError), unknown_shapes_ignored():
            models = parse((self.request.scratch / _USAGE_FILE).read_text())["modelMetrics"]
            usages = [model["usage"] for model in models.values()]
            self.tokens = sum(usage["inputTokens"] + usage["outputTokens"] for usage in usages)
        return super().report(exit_code, stderr)


def _target(call: Event) -> str:
    arguments = call["arguments"]
    if call["toolName"] == "apply_patch":
        return "\n".join(patched_paths(str(arguments)))
    return str(arguments.get("path") or arguments.get("command", ""))


def transcript(request: Request) -> CopilotEvents:
    return CopilotEvents(request)


def payer(env: Mapping[str, str]) -> Payer | None:
    if env.get("COPILOT_PROVIDER_BASE_URL"):
        return launch.key_payer(env, _PROVIDER_KEYS)
    return Payer("your GitHub Copilot plan", is_api_key=False)


def probes(env: Mapping[str, str]) -> Sequence[Probe]:
    flags = [*_FLAGS, "--available-tools", "--usage-output-file"]
    return launch.install_probes([PROGRAM, "--help"], flags, "npm install -g @github/copilot")


def state_paths(env: Mapping[str, str]) -> Sequence[Path]:
    home = launch.home(env)
    cache = Path(env.get("XDG_CACHE_HOME") or home / ".cache")
    return [Path(env.get("COPILOT_HOME") or home / ".copilot"), cache / "copilot"]
