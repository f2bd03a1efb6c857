"""Claude Code, as `claude -p`."""

import json
import re
import signal
from collections.abc import Mapping, Sequence
from pathlib import Path

from adapters import claude_settings, launch
from adapters.allowed_commands import allowed_commands
from adapters.base import Command, Mode, Payer, Probe, Request, Unsupported
from adapters.claude_events import ClaudeEvents

PROGRAM = "claude"
REPORTS_COST = True
STREAMS = True
_KEYS = ("ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY")
CREDENTIALS: Sequence[str] = (
    *_KEYS,
    "ANTHROPIC_CUSTOM_HEADERS",
    "ANTHROPIC_FOUNDRY_API_KEY",
    "AWS_BEARER_TOKEN_BEDROCK",
    "CLAUDE_CODE_OAUTH_TOKEN",
)

_FLAGS = [
    *("-p", "--output-format", "stream-json", "--verbose", "--no-session-persistence"),
    *("--setting-sources", "", "--strict-mcp-config", "--disable-slash-commands"),
    *("--permission-mode", "dontAsk"),
]
_TOOLS = {
    Mode.EDIT: "Read,Edit,Write,Glob,Grep,Bash",
    Mode.REVIEW: "Read,Glob,Grep",
    Mode.COMPLETE: "",
}
_DEFAULT_ENV = {"CLAUDE_CODE_MAX_RETRIES": "3", "BASH_DEFAULT_TIMEOUT_MS": "600000"}
_FORCED_ENV = {
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",  # or `@path` in a test's output attaches that file
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
    "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1",
    "CLAUDE_CODE_RETRY_WATCHDOG": "0",  # the loop does the waiting
}
# The CLI approves grep by itself, and a recursive one passes over rules on reading. The Grep
# tool obeys them.
_RECURSIVE_GREPS = [
    f"Bash(grep {earlier}{flag}*)"
    for earlier in ("", "* ")
    for flag in ("--recursive", *(f"-{lead}{r}" for lead in ("", "n", "i", "E") for r in "rR"))
]
_MOST_RULES_IN_ARGV = 100
_CLOUDS = {
    "BEDROCK": "Amazon Bedrock",
    "VERTEX": "Google Vertex AI",
    "FOUNDRY": "Microsoft Foundry",
}


def command(request: Request) -> Command:
    user = claude_settings.load(request.env)
    allow_flags, allow = _spread("--allowedTools", _allow_rules(request))
    deny_flags, deny = _spread("--disallowedTools", _deny_rules(request))
    settings = user.values | {"permissions": {"allow": allow, "deny": deny}}
    argv = [PROGRAM, *_FLAGS, "--tools", _TOOLS[request.mode], *allow_flags, *deny_flags]
    argv += ["--settings", launch.private_file(request, "settings.json", json.dumps(settings))]
    argv += launch.option("--model", request.model)
    if request.mode is Mode.COMPLETE:
        argv += ["--system-prompt", "You are a careful programmer. Answer exactly as asked."]
    elif request.cwd != request.root:
        argv += ["--add-dir", str(request.root)]
    if request.max_cost_usd is not None:
        argv += ["--max-budget-usd", f"{max(request.max_cost_usd, 0.0001):.6g}"]

    env = {name: value for name, value in _DEFAULT_ENV.items() if name not in request.env}
    env |= user.env | _FORCED_ENV
    # Read before each of the agent's commands, which run code that the agent wrote.
    env["CLAUDE_ENV_FILE"] = launch.private_file(request, "env", f"unset {' '.join(CREDENTIALS)}\n")
    argv = launch.with_input(request, launch.prompt_as_text(request), [*argv, *request.args])
    return Command(argv, env, signal.SIGINT)  # after SIGINT alone, it still reports the cost


def _allow_rules(request: Request) -> list[str]:
    if request.mode is not Mode.EDIT:
        return []
    rules = [f"Edit({_pattern(request.root.resolve())}/**)"]
    for allowed in allowed_commands(request):
        text = re.sub(r"[\\()*]", r"\\\g<0>", allowed.text)
        rules.append(f"Bash({text} *)" if allowed.takes_arguments else f"Bash({text})")
    return rules


def _deny_rules(request: Request) -> list[str]:
    root = request.root.resolve()
    rules = [f"Read({_pattern(root / file)})" for file in request.unreadable]
    if request.mode is Mode.EDIT:
        rules += [f"Edit({_pattern(root / file)})" for file in request.protected]
        rules += _RECURSIVE_GREPS if request.unreadable else []
    return rules


def _pattern(path: Path) -> str:
    """An absolute path in a rule starts with two slashes, and is read as a glob."""
    return "/" + re.sub(r"[\[\]*]", r"\\\g<0>", re.sub(r"[\\\n\r]", "?", str(path)))


def _spread(flag: str, rules: list[str]) -> tuple[list[str], list[str]]:
    """Flags are the safer place for rules; a file takes those too many or too odd for them."""
    plain = [rule for rule in rules if re.fullmatch(r"\w+\([\w ./*=:@+-]{1,500}\)", rule)]
    in_argv = plain[:_MOST_RULES_IN_ARGV]
    return [flag, *in_argv] if in_argv else [], [rule for rule in rules if rule not in in_argv]


def transcript(request: Request) -> ClaudeEvents:
    return ClaudeEvents(request)


def payer(env: Mapping[str, str]) -> Payer | None:
    try:
        user = claude_settings.load(env)
    except Unsupported:
        return None
    env = {**env, **user.env}
    for switch, cloud in _CLOUDS.items():
        if env.get(f"CLAUDE_CODE_USE_{switch}", "").lower() in ("1", "true", "yes", "on"):
            return Payer(f"your {cloud} account", is_api_key=False)
    if key := launch.key_payer(env, _KEYS):
        return key
    if user.values.get("apiKeyHelper"):
        return Payer("the API key from apiKeyHelper", is_api_key=True)
    if env.get("CLAUDE_CODE_OAUTH_TOKEN"):
        return Payer("the subscription in CLAUDE_CODE_OAUTH_TOKEN", is_api_key=False)
    return Payer("the account that claude is logged in to", is_api_key=False)


def probes(env: Mapping[str, str]) -> Sequence[Probe]:
    flags = [flag for flag in _FLAGS if flag.startswith("--")]
    flags += ["--tools", "--allowedTools", "--disallowedTools", "--max-budget-usd", "dontAsk"]
    return [
        *launch.install_probes(
            [PROGRAM, "--help"], flags, "npm install -g @anthropic-ai/claude-code"
        ),
        Probe(
            "login",
            [PROGRAM, "auth", "status"],
            "Run `claude auth login`, or `claude setup-token` for a token that cron can use.",
        ),
    ]


def state_paths(env: Mapping[str, str]) -> Sequence[Path]:
    folder = claude_settings.config_folder(env)
    return [folder] if env.get("CLAUDE_CONFIG_DIR") else [folder, folder.with_name(".claude.json")]
