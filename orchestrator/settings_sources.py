"""Where settings come from: flags, variables, the project's file, the user's file, defaults."""

import difflib
import json
import os
import tomllib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_settings import EnvSettingsSource, SettingsError

from orchestrator.git import Repo
from orchestrator.outcomes import CannotProceed
from orchestrator.settings import AgentSettings, Settings, Stage, Table
from orchestrator.text import read_user_file

PROJECT_FILE = "untilgreen.toml"
MAX_FILE_BYTES = 1_000_000
_PREFIX = "UNTILGREEN_"
_FLAGS, _VARIABLES = "flags", "variables"
_TABLES: dict[str, type[Table]] = {"gate": Stage, "full_gate": Stage, "agents": AgentSettings}
_OTHER_WORDS = {"command": "run", "cmd": "run", "run": "command", "fast_gate": "gate"}

Values = dict[str, Any]


def load_settings(repo: Repo | None, flags: Mapping[str, Any]) -> Settings:
    files = [user_file(), project_file(repo) if repo else None]
    layers = [_from_file(path) for path in files if path and path.exists()]
    return with_flags(_merged([*layers, _checked(_from_variables(), _VARIABLES, Path())]), flags)


def with_flags(values: Values, flags: Mapping[str, Any]) -> Settings:
    return Settings(**_merged([values, _checked(dict(flags), _FLAGS, Path())]))


def user_file() -> Path:
    folder = os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config"
    return Path(folder, "untilgreen", "config.toml")


def project_file(repo: Repo) -> Path | None:
    """The nearest one, from where the command was started up to the repo's root."""
    folders = [
        folder for folder in (repo.cwd, *repo.cwd.parents) if folder.is_relative_to(repo.root)
    ]
    return next((path for folder in folders if (path := folder / PROJECT_FILE).exists()), None)


def _from_file(path: Path) -> Values:
    try:
        values = tomllib.loads(read_user_file(path, MAX_FILE_BYTES))
    except tomllib.TOMLDecodeError as error:
        raise CannotProceed(
            f"{path} is not valid TOML: {error}.",
            'Write one `key = value` on a line, with text in straight quotes: deadline = "8h".',
        ) from None
    renamed = {key.replace("-", "_"): value for key, value in values.items()}
    if len(renamed) < len(values):
        raise CannotProceed(f"{path} sets a key with both - and _ in it.", "Keep one of the two.")
    return _checked(renamed, str(path), path.parent)


def _from_variables() -> Values:
    known = [f"{_PREFIX}{key.upper()}" for key in Settings.model_fields]
    for name in os.environ:
        if name.startswith(_PREFIX) and name not in known and name != f"{_PREFIX}ROUND":
            # Scripts have variables of their own with this prefix, so only a near miss is an error.
            key = name.removeprefix(_PREFIX).lower()
            if near := difflib.get_close_matches(key, Settings.model_fields, 1, 0.85):
                remedy = f"Did you mean {_PREFIX}{near[0].upper()}?"
                raise CannotProceed(f"{name} is not a setting.", remedy)
    try:
        values = EnvSettingsSource(Settings, env_ignore_empty=True)()
    except SettingsError as error:
        raise CannotProceed(f"A variable cannot be read: {error}.", "Give it as JSON.") from None
    for key, value in values.items():
        if isinstance(value, str) and value.startswith("["):
            with suppress(ValueError):  # `[ -f done ]` is a command, not a list
                values[key] = json.loads(value)
    return values


def _checked(values: Values, origin: str, folder: Path) -> Values:
    """One source's values, valid and with paths made absolute."""
    if unknown := [key for key in values if key not in Settings.model_fields]:
        raise _unknown(unknown[0], Settings.model_fields, origin)
    try:
        values = Settings(**values).model_dump(exclude_unset=True)
    except ValidationError as error:
        raise _explained(error.errors()[0], origin) from None

    def absolute(path: str) -> str:
        return os.path.abspath(folder / os.path.expanduser(path))

    def with_script(spec: str) -> str:
        return f"stub:{absolute(spec[5:])}" if spec.startswith("stub:") else spec

    for key, convert in (("hidden_tests", absolute), ("reviewer", with_script)):
        if values.get(key):
            values[key] = convert(values[key])
    if "agent" in values:
        values["agent"] = [with_script(spec) for spec in values["agent"]]
    for name, agent in values.get("agents", {}).items():
        if agent.get("use", name) == "stub" and agent.get("model"):
            agent["model"] = absolute(agent["model"])
    return values


def _unknown(key: str, known: Iterable[str], where: str, table: str = "") -> CannotProceed:
    known = list(known)
    near = difflib.get_close_matches(key.lower(), known, 1, 0.5)
    if table and key.replace("-", "_") in Settings.model_fields:
        remedy = f"Move `{key}` above the first table: below a table's heading it belongs to that."
    elif _OTHER_WORDS.get(key) in known:
        remedy = f"Did you mean `{_OTHER_WORDS[key]}`?"
    else:
        remedy = f"Did you mean `{near[0]}`?" if near else f"The keys are: {', '.join(known)}."
    inside = f" in `{table}`" if table else ""
    return CannotProceed(f"{where} has an unknown key `{key}`{inside}.", remedy)


def _explained(error: Mapping[str, Any], origin: str) -> CannotProceed:
    path = [str(part) for part in error["loc"]]
    if error["type"] == "missing" and isinstance(error["input"], dict):
        known = _TABLES[path[0]].model_fields
        if unknown := [key for key in error["input"] if key not in known]:
            return _unknown(unknown[0], known, origin, path[0])
    if error["type"] == "extra_forbidden":
        return _unknown(path[-1], _TABLES[path[0]].model_fields, origin, path[0])
    where = {_FLAGS: f"--{path[0].replace('_', '-')}", _VARIABLES: f"{_PREFIX}{path[0].upper()}"}
    name = where.get(origin, f"`{'.'.join(path)}` in {origin}")
    remedy = error["msg"].removeprefix("Value error, ").replace("Input", "it")
    return CannotProceed(
        f"{name} cannot be {error['input']!r}.", f"{remedy[0].upper()}{remedy[1:]}."
    )


def _merged(layers: list[Values]) -> Values:
    """Later layers win, but none drops another's agent tables or protected paths."""
    merged: Values = {}
    for layer in layers:
        if layer.keys() & {"agent", "agent_cmd"}:
            merged = {key: merged[key] for key in merged.keys() - {"agent", "agent_cmd"}}
        agents = merged.get("agents", {}) | layer.get("agents", {})
        protect = list(dict.fromkeys([*merged.get("protect", []), *layer.get("protect", [])]))
        merged |= layer | {"agents": agents, "protect": protect}
    return merged
