"""Codex, as `codex exec`. Its sandbox confines every command, so it needs no list of them."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import tomlkit

from adapters import codex_config, launch
from adapters.base import Command, Mode, Payer, Probe, Request, Unsupported
from adapters.codex_config import Config
from adapters.codex_events import CodexEvents

PROGRAM = "codex"
REPORTS_COST = False
STREAMS = True
CREDENTIALS: Sequence[str] = ("CODEX_API_KEY", "CODEX_ACCESS_TOKEN", "OPENAI_API_KEY")

_FLAGS = ["--json", "--ignore-user-config", "--ignore-rules", "--skip-git-repo-check"]
_RESTRICTIONS: Config = {
    "approval_policy": "never",
    "allow_login_shell": False,  # a login shell loses PATH, and with it the virtualenv
    # 0.182 warns that it prefers flags for these two, but 0.177 has no such flags.
    "web_search": "disabled",
    "agents.enabled": False,
    "skills.include_instructions": False,
    "project_doc_max_bytes": 0,  # AGENTS.md is in the prompt
    "shell_environment_policy.ignore_default_excludes": False,
    "default_permissions": "untilgreen",
}
_DISABLED = ["plugins", "apps", "unbounded_connection_retries"]
_TOOLS = ["shell_tool", "view_image", "sleep_tool"]
# Each is a mount made anew for every command: 200 add about 0.4 s to it, and 1,000 about 8 s.
_MOST_PROTECTED = 200
# The CLI reads these characters as a glob, and takes only arguments that are valid UTF-8.
_UNNAMEABLE = re.compile(r"[*?\[\]\ud800-\udfff]")


def command(request: Request) -> Command:
    config = codex_config.load(request.env, request.args)
    secrets = codex_config.move_secrets_out(config)
    temp = request.scratch.resolve() / "tmp"  # the only writable place outside the workspace
    temp.mkdir(exist_ok=True)
    if request.model:
        config.pop("model", None)
    config |= _RESTRICTIONS | {
        "shell_environment_policy.exclude": codex_config.key_variables(config),
        "permissions.untilgreen": _permissions(request, temp),
    }
    argv = [PROGRAM, "exec", *_FLAGS, *launch.option("--model", request.model)]
    for key, value in config.items():
        argv += ["-c", f"{key}={_toml(value)}"]
    for feature in _DISABLED + (_TOOLS if request.mode is Mode.COMPLETE else []):
        argv += ["--disable", feature]

    # uv and go refuse to run without a cache.
    env = {"TMPDIR": str(temp), "UV_CACHE_DIR": str(temp / "uv"), "GOCACHE": str(temp / "go")}
    return Command([*argv, *request.args, "-"], env | secrets)


def _permissions(request: Request, temp: Path) -> Config:
    """`--sandbox` would silently replace this profile, so it is never passed."""
    root = request.root.resolve()
    # A mount cannot cross a symlink; what a secret's link points to is denied in its place.
    secrets = [(root / file).resolve() for file in request.unreadable]
    denied = {str(path): "deny" for path in secrets if _can_mount(path)}
    if request.mode is not Mode.EDIT:
        return {"extends": ":read-only", "filesystem": denied}
    access = {":slash_tmp": "read"}
    access |= {str(folder): "write" for folder in (root, temp) if _can_mount(folder)}
    protected = [file for file in request.protected if _can_mount(root / file)]
    for file in launch.most_relevant(request, protected, _MOST_PROTECTED):
        access[str(root / file)] = "read"
    return {"extends": ":workspace", "filesystem": access | denied}


def _can_mount(path: Path) -> bool:
    return not _UNNAMEABLE.search(str(path)) and path.exists() and path.resolve() == path


def _toml(value: object) -> str:
    holder = tomlkit.inline_table()  # so that a table is written on one line
    holder["value"] = value
    return holder.as_string().removeprefix("{value = ").removesuffix("}")


def transcript(request: Request) -> CodexEvents:
    return CodexEvents(request)


def _config_if_readable(env: Mapping[str, str]) -> Config:
    try:
        return codex_config.load(env)
    except Unsupported:
        return {}  # `command` says what is wrong with it


def configured_credentials(env: Mapping[str, str]) -> list[str]:
    return codex_config.key_variables(_config_if_readable(env))


def _uses_own_provider(config: Config) -> bool:
    is_other = config.get("model_provider", "openai") != "openai"
    return is_other and not codex_config.provider(config).get("requires_openai_auth")


def payer(env: Mapping[str, str]) -> Payer | None:
    config = _config_if_readable(env)
    if _uses_own_provider(config):
        key = launch.key_payer(env, [codex_config.provider(config).get("env_key", "")])
        return key or Payer(f"Codex's provider {config['model_provider']}", is_api_key=False)
    login = Payer("the account that codex is logged in to", is_api_key=False)
    return launch.key_payer(env, ["CODEX_API_KEY"]) or login


def probes(env: Mapping[str, str]) -> Sequence[Probe]:
    found = launch.install_probes(
        [PROGRAM, "exec", "--help"], _FLAGS, "npm install -g @openai/codex"
    )
    config = _config_if_readable(env)
    if key := codex_config.provider(config).get("env_key"):
        is_set = ["/bin/sh", "-c", 'test -n "$(printenv "$0")"', key]
        found.append(Probe("login", is_set, f"Set {key}, the key of Codex's provider."))
    elif not _uses_own_provider(config) and not env.get("CODEX_API_KEY"):
        remedy = "Run `codex login`, or set CODEX_API_KEY; Codex ignores OPENAI_API_KEY."
        found.append(Probe("login", [PROGRAM, "login", "status"], remedy))
    remedy = "Allow unprivileged user namespaces on this machine or container."
    return [*found, Probe("sandbox", [PROGRAM, "sandbox", "--", "true"], remedy)]


def state_paths(env: Mapping[str, str]) -> Sequence[Path]:
    # Its sandbox does not start unless it can write these, whatever TMPDIR says.
    in_tmp = ("codex-daemon", "codex-bwrap-synthetic-mount-targets")
    folders = (Path(f"/tmp/{name}-{os.getuid()}") for name in in_tmp)
    return [codex_config.config_folder(env), *folders]
