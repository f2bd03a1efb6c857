"""`untilgreen run`."""

import argparse
import json
from pathlib import Path

from orchestrator.cli import options
lazy from orchestrator.cli.launch import launch
lazy from orchestrator.driver import new_run
lazy from orchestrator.git import Repo
lazy from orchestrator.settings_sources import load_settings, with_flags

EXAMPLES = """\
examples:
  untilgreen run                                   repair whatever fails
  untilgreen run "Reject expired promo codes"      do a task, and keep the gate green
  untilgreen run --gate "ruff check" --gate pytest --agent claude:haiku --agent codex"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [TASK] [options]"
    options.add_task(parser)
    options.add_loop_options(parser)
    # For `compare`: every setting of a trial, in place of those in files and variables.
    parser.add_argument("--exact-settings", type=Path, help=argparse.SUPPRESS)


def main(args: argparse.Namespace) -> int:

    repo = Repo.find(Path.cwd())
    if args.exact_settings:
        settings = with_flags(json.loads(args.exact_settings.read_bytes()), options.flags_of(args))
    else:
        settings = load_settings(repo, options.flags_of(args))
    return launch(repo, settings, new_run(repo, "run", options.task_of(args)), as_json=args.json)
