"""`untilgreen run`."""

import argparse
from pathlib import Path

from orchestrator.cli import options

EXAMPLES = """\
examples:
  untilgreen run                                   repair whatever fails
  untilgreen run "Reject expired promo codes"      do a task, and keep the gate green
  untilgreen run --gate "ruff check" --gate pytest --agent claude:haiku --agent codex"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [TASK] [options]"
    options.add_task(parser)
    options.add_loop_options(parser)


def main(args: argparse.Namespace) -> int:
    from orchestrator.cli.launch import launch
    from orchestrator.driver import new_run
    from orchestrator.git import Repo
    from orchestrator.settings_sources import load_settings

    repo = Repo.find(Path.cwd())
    settings = load_settings(repo, options.flags_of(args))
    return launch(repo, settings, new_run(repo, "run", options.task_of(args)), as_json=args.json)
