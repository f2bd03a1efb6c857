"""The command line. Each command is a module with `add_arguments` and `main`, loaded on use."""

import sys
from importlib import import_module

lazy from orchestrator.cli.boundary import dispatch

COMMANDS = {
    "demo": "repair a small shop with the stub agent; needs no key",
    "run": "run an agent in rounds until the gate passes",
    "gate": "run the gate once and print the verdict",
    "init": "write untilgreen.toml for this project",
    "doctor": "check that a run could work tonight",
    "runs": "list this repo's runs",
    "show": "print a run's result, or follow a live run",
    "diff": "print a run's change as a patch",
    "apply": "bring a run's change into your files",
    "report": "write a run up as Markdown or HTML",
    "clean": "remove old records and results that were taken",
    "resume": "go on with a run that crashed or stopped",
    "steer": "add advice to a run's next prompt",
    "stop": "end the live run and keep its work",
    "schedule": "print a cron, systemd or GitHub Actions entry",
    "tdd": "from a spec to red tests, to green, to a refactoring",
    "approve": "accept the red tests of `tdd`, or send them back",
    "write": "have a model with no tools write one file",
    "hook": "put the gate and the guard inside an interactive agent",
    "compare": "run several agents on the same tasks, with statistics",
    "completion": "print a completion script for bash, zsh or fish",
}

_HELP = """\
usage: untilgreen COMMAND [options]

Runs a coding agent in rounds until a project's own checks pass.

commands:
{}

`untilgreen COMMAND --help` has a command's options. To begin: `untilgreen demo`."""


def main(argv: list[str]) -> int:
    if not argv or argv[0] in ("-h", "--help") or argv == ["help"]:
        rows = "\n".join(f"  {name:<10} {summary}" for name, summary in COMMANDS.items())
        print(_HELP.format(rows), file=sys.stdout if argv else sys.stderr)
        return 0 if argv else 64
    if argv[0] == "--version":
        print("untilgreen", import_module("importlib.metadata").version("untilgreen"))
        return 0

    return dispatch([argv[1], "--help"] if argv[0] == "help" else argv)
