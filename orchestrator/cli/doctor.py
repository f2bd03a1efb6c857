"""`untilgreen doctor`."""

import argparse
import json
import os
from pathlib import Path

from rich.text import Text

from orchestrator import process
from orchestrator.cli import options
from orchestrator.doctor import Check, examine
from orchestrator.git import Repo
from orchestrator.outcomes import EXIT_CODES
from orchestrator.report.terminal import Screen
from orchestrator.secrets import Secrets, each_text
from orchestrator.settings_sources import load_settings
from orchestrator.text import one_line
from orchestrator.units import counted

EXAMPLES = """\
Give it the options of tonight's run. It runs the gate, and calls no model.

examples:
  untilgreen doctor
  untilgreen doctor --agent codex --start-from origin/main --pr"""

_COLOURS = {"ok": "green", "warn": "yellow", "fail": "bold red"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_loop_options(parser)


def main(args: argparse.Namespace) -> int:
    repo = Repo.find(Path.cwd())
    settings = load_settings(repo, options.flags_of(args))
    mask, screen = Secrets(os.environ, [repo.root, repo.cwd]).mask, Screen(stderr=args.json)
    process.supervise()
    checks = []
    for check in examine(repo, settings):
        checks.append(check)
        status = (f"{check.status:<5}", _COLOURS[check.status])
        line = Text.assemble(status, f"{check.name:<16} ", one_line(mask(check.detail), 600))
        if check.remedy:
            line.append(f"\n{'':<22}{one_line(mask(check.remedy), 600)}")
        screen.print(line, soft_wrap=True)
    code = next((EXIT_CODES[check.outcome] for check in checks if check.outcome), 0)
    screen.print(f"\n{_conclusion(checks)}", style="bold")
    if args.json:
        result = {"ok": not code, "exit_code": code, "checks": [vars(one) for one in checks]}
        print(json.dumps(each_text(result, mask)))
    return code


def _conclusion(checks: list[Check]) -> str:
    statuses = [check.status for check in checks]
    if failures := statuses.count("fail"):
        return f"Not ready: {counted(failures, 'problem')}."
    warnings = statuses.count("warn")
    return f"Ready, with {counted(warnings, 'warning')}." if warnings else "Ready."
