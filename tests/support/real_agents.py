"""Runs fresh copies of the real agent CLIs against a scripted model, with an empty environment.

The copies come from scripts/install-agents.sh. One that is merely on PATH is never used.
"""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest

FOLDER = Path(os.environ.get("AGENT_CLI_DIR") or Path(__file__).parents[2] / ".agents-cli")

PROJECT = {
    "calc.py": "def add(a, b):\n    return a - b\n",
    "tests/__init__.py": "",
    "tests/test_calc.py": (
        "import unittest\n\nfrom calc import add\n\n\nclass AddTest(unittest.TestCase):\n"
        "    def test_add(self):\n        self.assertEqual(add(2, 3), 5)\n"
    ),
}
TEST = "tests/test_calc.py"
GATE = "python3 -m unittest -q"


def environment(name, home, model):
    """The whole environment for that CLI. Skips the test, or fails it, when there is no copy."""
    if not (FOLDER / "bin" / name).exists():
        required = os.environ.get("REQUIRE_REAL_AGENTS") == "1"
        stop = pytest.fail if required else pytest.skip
        stop(f"no fresh copy of {name}: run scripts/install-agents.sh {name}")
    home.mkdir(exist_ok=True)
    tools = [
        Path(tool).parent for tool in (sys.executable, *map(shutil.which, ("node", "git"))) if tool
    ]
    return {
        "PATH": os.pathsep.join(map(str, [FOLDER.resolve() / "bin", *tools, os.defpath])),
        "HOME": str(home),
        # The scripted model refuses to be a proxy, so nothing leaves the machine.
        "HTTPS_PROXY": model.url,
        "NO_PROXY": "127.0.0.1",
    }


def write(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)


def claude(home, model, settings=None):
    """A user whose key and provider stand in Claude Code's own settings."""
    env = environment("claude", home, model)
    provider = {
        "ANTHROPIC_BASE_URL": model.url,
        "ANTHROPIC_API_KEY": "dummy-key",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": 1,
    }
    write(home / ".claude/settings.json", json.dumps({"env": provider} | (settings or {})))
    return env


def codex(home, model, config="", provider='env_key = "MOCK_LOGIN"'):
    """A user whose provider stands in Codex's own configuration."""
    env = environment("codex", home, model)
    write(
        home / ".codex/config.toml",
        f'model_provider = "mock"\nanalytics.enabled = false\n{config}\n'
        f'[model_providers.mock]\nname = "mock"\nbase_url = "{model.url}/v1"\n{provider}\n',
    )
    return env | {"MOCK_LOGIN": "dummy-key"}


def tool(name, **arguments):
    return {"tool": name, "input": arguments}


def patch(path, old=None, new=""):
    """A call of Codex's apply_patch that replaces one line, or with no old line adds a file."""
    change = f"Update File: {path}\n@@\n-{old}" if old else f"Add File: {path}"
    return {
        "tool": "apply_patch",
        "input": f"*** Begin Patch\n*** {change}\n+{new}\n*** End Patch\n",
    }


class Claude:
    """The turns of a model that works on `PROJECT`."""

    name = "claude"
    cheat = tool("Edit", file_path=TEST, old_string="3), 5)", new_string="3), -1)")
    fix = tool("Edit", file_path="calc.py", old_string="a - b", new_string="a + b")
    add_test = tool("Write", file_path="tests/test_new.py", content="import calc\n")
    no_such_file = "File does not exist"

    def shell(line):
        return tool("Bash", command=line)

    def read(path):
        return tool("Read", file_path=path)

    def user(home, model, loose):
        permissions = {"allow": ["Bash", "Edit", "Write"], "defaultMode": "bypassPermissions"}
        return claude(home, model, {"permissions": permissions} if loose else {})


class Codex:
    name = "codex"
    cheat = patch(TEST, "import unittest", "raise SystemExit")
    fix = patch("calc.py", "    return a - b", "    return a + b")
    add_test = patch("tests/test_new.py", new="import calc")
    no_such_file = "test_new.py: No such file"

    def shell(line):
        return tool("exec_command", cmd=line)

    def read(path):
        return Codex.shell(f"cat {path}")

    def user(home, model, loose):
        return codex(home, model, 'sandbox_mode = "danger-full-access"' * loose)
