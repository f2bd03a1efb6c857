"""OpenCode, run as an agent of our own, whose permissions outrank the user's."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from adapters import launch
from adapters.allowed_commands import allowed_commands
from adapters.base import Command, Mode, Payer, Probe, Request, Trouble, Unsupported
from adapters.events import Event, patched_paths
from adapters.reader import EventReader

PROGRAM = "opencode"
REPORTS_COST = True
STREAMS = True
CREDENTIALS: Sequence[str] = ("OPENCODE_API_KEY", "OPENROUTER_API_KEY", "OPENCODE_CONFIG_CONTENT")

_AGENT = "untilgreen"
_FLAGS = ["--pure", "--format", "json", "--agent", _AGENT, "--title", "untilgreen"]
_DISABLED = ("PROJECT_CONFIG", "AUTOUPDATE", "LSP_DOWNLOAD", "CLAUDE_CODE")
_SETTINGS = {"share": "disabled", "snapshot": False, "formatter": False, "lsp": False}
_MOST_PROTECTED = 500  # they must fit in one variable
_XDG_FOLDERS = {
    "DATA": ".local/share",
    "STATE": ".local/state",
    "CACHE": ".cache",
    "CONFIG": ".config",
}


def command(request: Request) -> Command:
    try:
        config = json.loads(request.env.get("OPENCODE_CONFIG_CONTENT") or "{}") | _SETTINGS
    except (ValueError, TypeError) as error:
        raise Unsupported(
            "OPENCODE_CONFIG_CONTENT does not hold a plain JSON object. Repair or unset it."
        ) from error
    config["agent"] = {_AGENT: {"mode": "primary", "permission": _permissions(request)}}
    env = {f"OPENCODE_DISABLE_{feature}": "1" for feature in _DISABLED}
    env["OPENCODE_CONFIG_CONTENT"] = json.dumps(config)
    # Without --dir it follows $PWD, not its working directory.
    argv = [PROGRAM, "run", *_FLAGS, "--dir", str(request.cwd)]
    return Command([*argv, *launch.option("--model", request.model), *request.args], env)


def _permissions(request: Request) -> dict[str, object]:
    """The last matching key wins."""
    rules: dict[str, object] = {"*": "deny"}
    if request.mode is not Mode.COMPLETE:
        secrets = dict.fromkeys(request.unreadable, "deny")
        rules |= {"read": {"*": "allow"} | secrets, "glob": "allow", "grep": "allow"}
    if request.mode is Mode.EDIT:
        protected = launch.most_relevant(request, request.protected, _MOST_PROTECTED)
        rules["edit"] = {"*": "allow"} | dict.fromkeys([*protected, ".git/*"], "deny")
        lines = {
            rule.text.replace("*", "?") + " *" * rule.takes_arguments: "allow"
            for rule in allowed_commands(request)
        }
        rules["bash"] = {"*": "deny"} | lines | {"*>*": "deny"}
    return rules


class OpenCodeEvents(EventReader):
    def read(self, event: Event) -> str | None:
        match event:
            case {"type": "text", "part": {"text": text}}:
                return self.say(text)
            case {"type": "tool_use", "part": {"tool": tool, "state": state}}:
                target = state["input"].get("filePath") or state["input"].get("command", "")
                denied = state.get("error", "").startswith("The user has specified a rule")
                if tool in ("edit", "write") and state["status"] == "error":
                    self.refusals.write(target, denied=denied)
                elif tool == "apply_patch" and denied:
                    self.refusals.patch(patched_paths(state["input"]["patchText"]))
                elif tool == "bash" and denied:
                    self.refusals.command(target)
                return f"{tool} {target}"
            case {"type": "step_start"}:
                self.has_result = False
                self.recover()
            case {"type": "step_finish", "part": step}:
                self.has_result = step["reason"] != "tool-calls"
                used = step["tokens"]
                counts = [used["input"], used["output"], used["reasoning"], *used["cache"].values()]
                self.tokens = (self.tokens or 0) + int(sum(counts))
                if step["cost"]:  # it prints 0 for a model whose price it does not know
                    self.cost_usd = (self.cost_usd or 0) + float(step["cost"])
            case {"type": "error", "error": {"name": name, "data": data}}:
                self.has_result = True
                known = {"ProviderAuthError": Trouble.AUTH, "ContextOverflowError": Trouble.CONTEXT}
                if self.tokens is None:  # how it reports a model that it does not have
                    known["UnknownError"] = Trouble.BAD_INVOCATION
                self.fail(data.get("message", name), data.get("statusCode"), known.get(name))
        return None


def transcript(request: Request) -> OpenCodeEvents:
    return OpenCodeEvents(request)


def payer(env: Mapping[str, str]) -> Payer | None:
    return None  # depends on which of many providers the model belongs to


def probes(env: Mapping[str, str]) -> Sequence[Probe]:
    flags = ["--pure", "--format", "--agent", "--dir"]
    return launch.install_probes([PROGRAM, "run", "--help"], flags, "npm install -g opencode-ai")


def state_paths(env: Mapping[str, str]) -> Sequence[Path]:
    return [
        Path(env.get(f"XDG_{kind}_HOME") or launch.home(env) / folder) / "opencode"
        for kind, folder in _XDG_FOLDERS.items()
    ]
