"""Runs untilgreen on a built task, with an agent that applies one patch in each round."""

import json
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Any

from repairs.build import ENV

_UNTILGREEN = Path(__file__).parents[2] / "untilgreen.py"

RAISED_LIMITS = ("--stall-rounds", "6", "--max-added-lines", "5000")


def agent_command(patches: Path) -> str:
    return f"git apply {shlex.quote(str(patches))}/$UNTILGREEN_ROUND.patch"


def replay(home: Path, gate: str, *options: str, patches: str = "fix") -> dict[str, Any]:
    """The run's JSON result."""
    agent = agent_command(home / patches)
    command = ["run", "--json", "--gate", gate, "--agent-cmd", agent, *options]
    done = subprocess.run(
        [sys.executable, _UNTILGREEN, *command],
        cwd=home / "repo",
        env=ENV | {"XDG_CACHE_HOME": str(home / "cache"), "XDG_CONFIG_HOME": str(home / "config")},
        stdin=subprocess.DEVNULL,
        capture_output=True,
    )
    (home / "last-run.log").write_bytes(done.stderr)
    if not done.stdout:
        sys.exit(f"untilgreen gave no result:\n{done.stderr.decode(errors='replace')}")
    result: dict[str, Any] = json.loads(done.stdout)
    return result
