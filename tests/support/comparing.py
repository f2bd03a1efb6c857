"""Agents for comparisons."""

import json
from pathlib import Path

from orchestrator.process import is_alive
from tests.support.project import wait_for

FIX = "echo 0 > bugs"


def agents(project, jobs=None, **lines):
    """Define agents in the user's own settings; each notes its name in `calls` when called."""
    tables = []
    for name, line in lines.items():
        command = json.dumps(f"echo {name} >> {project.outside}/calls; {line}")
        limit = f"jobs = {jobs[name]}\n" if name in (jobs or ()) else ""
        tables.append(f"[agents.{name}]\ncommand = {command}\n{limit}")
    config = project.home / ".config/untilgreen/config.toml"
    config.parent.mkdir(parents=True, exist_ok=True)
    config.write_text("".join(tables))


def lines_of(path):
    return Path(path).read_text().splitlines() if Path(path).exists() else []


def calls(project):
    return lines_of(project.outside / "calls")


def paid_agent(project, name, cost, bugs="0"):
    """The stub, which reports a cost."""
    steps = [{"tool": "edit_file", "path": "bugs", "old": "1", "new": bugs}, {"tool": "finish"}]
    script = project.outside / name
    script.write_text(json.dumps({"rounds": [{"steps": steps, "cost_usd": cost, "tokens": 1000}]}))
    return ["--agent", f"stub:{script}"]


def hang(project):
    """A line that leaves a process in a session of its own, and waits for it."""
    return f"setsid sleep 120 & echo $! >> {project.outside}/hanging; wait"


def hanging(project):
    return int(wait_for(lambda: lines_of(project.outside / "hanging"))[-1])


def wait_until_gone(pid):
    wait_for(lambda: not is_alive(pid), 30)


def by_name(result):
    return {agent["name"]: agent for agent in result["agents"]}
