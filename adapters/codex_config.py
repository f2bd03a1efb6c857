"""The part of a user's Codex configuration that names the login, the provider and the model.

The CLI is told to load none, since a sandbox mode, a trusted folder or an MCP server in it would
widen what the agent may do. This part is carried over as arguments, and its secrets as variables.
"""

import argparse
import re
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from adapters.base import Unsupported
from adapters.launch import home

Config = dict[str, Any]

_CARRIED = (
    "analytics",
    "chatgpt_base_url",
    "cli_auth_credentials_store",
    "forced_chatgpt_workspace_id",
    "forced_login_method",
    "model",
    "model_auto_compact_token_limit",
    "model_catalog_json",
    "model_context_window",
    "model_provider",
    "model_providers",
    "model_reasoning_effort",
    "model_reasoning_summary",
    "model_verbosity",
    "openai_base_url",
    "oss_provider",
    "service_tier",
)
_SECRET_PARAMETER = re.compile(r"key|token|secret|password|^sig$|^code$", re.IGNORECASE)


def config_folder(env: Mapping[str, str]) -> Path:
    return Path(env.get("CODEX_HOME") or home(env) / ".codex")


def load(env: Mapping[str, str], args: Sequence[str] = ()) -> Config:
    """With the profile that the file or the user's arguments choose laid over it."""
    folder = config_folder(env)
    config = _read(folder / "config.toml")
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("-p", "--profile", nargs="?", default=config.get("profile"))
    if profile := parser.parse_known_args(args)[0].profile:
        config = _merge(config, config.get("profiles", {}).get(profile, {}))
        config = _merge(config, _read(folder / f"{profile}.config.toml"))
    if catalog := config.get("model_catalog_json"):
        config["model_catalog_json"] = str(folder / Path(catalog).expanduser())
    return {key: config[key] for key in _CARRIED if key in config}


def _read(file: Path) -> Config:
    try:
        config = tomllib.loads(file.read_text(encoding="utf-8"))
        for key in ("model_providers", "profiles"):
            if not all(isinstance(entry, dict) for entry in config.get(key, {}).values()):
                raise ValueError(f"{key} must hold tables")
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, AttributeError) as error:
        raise Unsupported(
            f"Codex's configuration in {file} cannot be read ({error}). Repair or remove the file."
        ) from error
    return config


def _merge(base: Config, layer: Config) -> Config:
    tables = [
        key for key in layer if isinstance(layer[key], dict) and isinstance(base.get(key), dict)
    ]
    return base | layer | {key: _merge(base[key], layer[key]) for key in tables}


def provider(config: Config) -> Config:
    """The table of the chosen provider; empty for a built-in one."""
    table: Config = config.get("model_providers", {}).get(config.get("model_provider"), {})
    return table


def key_variables(config: Config) -> list[str]:
    names = []
    for table in config.get("model_providers", {}).values():
        names += [table.get("env_key"), *table.get("env_http_headers", {}).values()]
    return list(filter(None, names))


def move_secrets_out(config: Config) -> dict[str, str]:
    """Other users of the machine can read arguments. Returns the variables that replace them."""
    secrets: dict[str, str] = {}

    def variable(value: str) -> str:
        name = f"CODEX_PROVIDER_SECRET_{len(secrets)}"
        secrets[name] = value
        return name

    built_in = {"base_url": config.get("openai_base_url", "")}
    if _has_secret_in_url(provider(config) or built_in):
        raise Unsupported(
            "The URL of Codex's provider holds a secret, which would show in the list of "
            "processes. Move it to env_key or env_http_headers in Codex's config.toml."
        )
    if _has_secret_in_url(built_in):
        del config["openai_base_url"]
    providers = config.get("model_providers", {})
    for name, table in list(providers.items()):
        if token := table.pop("experimental_bearer_token", None):
            table.setdefault("env_key", variable(token))
        for header, value in table.pop("http_headers", {}).items():
            table.setdefault("env_http_headers", {}).setdefault(header, variable(value))
        if _has_secret_in_url(table):
            del providers[name]
    return secrets


def _has_secret_in_url(table: Config) -> bool:
    has_login = "@" in urlsplit(table.get("base_url", "")).netloc
    return has_login or any(map(_SECRET_PARAMETER.search, table.get("query_params", {})))
