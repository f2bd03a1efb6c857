"""The part of a user's Claude Code settings that names the login, the provider and the model.

The CLI is told to load no settings, since an allow rule or a hook in them would widen what the
agent may do. This part is carried over by hand.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from adapters.base import Unsupported
from adapters.launch import home

# One value of the wrong type makes the CLI drop a whole settings file, deny rules included.
_CARRIED = {
    "apiKeyHelper": str,
    "awsAuthRefresh": str,
    "awsCredentialExport": str,
    "gcpAuthRefresh": str,
    "model": str,
    "alwaysThinkingEnabled": bool,
}
_EFFORT_LEVELS = ("low", "medium", "high", "xhigh")


@dataclass(frozen=True)
class UserSettings:
    env: dict[str, str] = field(default_factory=dict)
    values: dict[str, object] = field(default_factory=dict)


def config_folder(env: Mapping[str, str]) -> Path:
    return Path(env.get("CLAUDE_CONFIG_DIR") or home(env) / ".claude")


def load(env: Mapping[str, str]) -> UserSettings:
    file = config_folder(env) / "settings.json"
    try:
        settings = json.loads(file.read_bytes().strip() or "{}")
        variables = {
            name: value if isinstance(value, str) else json.dumps(value)
            for name, value in settings.get("env", {}).items()
        }
    except FileNotFoundError:
        return UserSettings()
    except (OSError, ValueError, AttributeError) as error:
        raise Unsupported(
            f"Claude Code's settings in {file} cannot be read ({error}). Repair or remove the file."
        ) from error
    values = {
        key: settings[key] for key, kind in _CARRIED.items() if type(settings.get(key)) is kind
    }
    if settings.get("effortLevel") in _EFFORT_LEVELS:
        values["effortLevel"] = settings["effortLevel"]
    match settings.get("modelOverrides"):
        case dict(overrides) if all(isinstance(value, str) for value in overrides.values()):
            values["modelOverrides"] = overrides
    return UserSettings(variables, values)
