"""The agents that untilgreen can drive, each imported only when it is asked for."""

from collections.abc import Mapping
from importlib import import_module
from typing import cast
lazy from importlib.metadata import entry_points

from adapters.base import Adapter
lazy from adapters.codex import configured_credentials

ENTRY_POINT_GROUP = "untilgreen.adapters"

_BUILT_IN = {
    "claude": "adapters.claude",
    "codex": "adapters.codex",
    "gemini": "adapters.gemini",
    "opencode": "adapters.opencode",
    "copilot": "adapters.copilot",
    "aider": "adapters.aider",
    "cursor-agent": "adapters.cursor",
    "stub": "adapters.stub",
}

# With no agent named, the first of these that is installed is used.
DEFAULT_ORDER = tuple(name for name in _BUILT_IN if name != "stub")


def load(name: str) -> Adapter | None:
    """The built-in adapter of that name, or else the one that an installed package offers."""
    module = _BUILT_IN.get(name) or _third_party().get(name)
    return cast(Adapter, import_module(module)) if module else None


def names() -> list[str]:
    return list(_BUILT_IN | _third_party())


def credentials(env: Mapping[str, str]) -> set[str]:
    """The variables that hold a login of any built-in agent, or a key that Codex's file names."""

    fixed = (import_module(_BUILT_IN[name]).CREDENTIALS for name in DEFAULT_ORDER)
    return set(configured_credentials(env)).union(*fixed)


def _third_party() -> dict[str, str]:

    return {entry.name: entry.module for entry in entry_points(group=ENTRY_POINT_GROUP)}
