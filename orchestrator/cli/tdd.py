"""`untilgreen tdd`."""

import argparse
from pathlib import Path

from orchestrator.cli import options
lazy from orchestrator.cli.approve import ask_at_each_pause
lazy from orchestrator.cli.launch import launch
lazy from orchestrator.driver import new_run
lazy from orchestrator.git import Repo
lazy from orchestrator.settings_sources import load_settings
lazy from orchestrator.tdd.state import State

EXAMPLES = """\
examples:
  untilgreen tdd docs/promo-codes.md           pauses once the tests are red
  untilgreen tdd "Bug: total([]) raises, and should be 0" --yes"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s SPEC [options]"
    options.add_spec(parser)
    parser.add_argument("--yes", action="store_true", help="do not pause for approval of the tests")
    options.add_loop_options(parser)


def main(args: argparse.Namespace) -> int:

    repo = Repo.find(Path.cwd())
    settings = load_settings(repo, options.flags_of(args))
    run = new_run(repo, "tdd", options.spec_of(args))
    run.extra = State(skip_pause=args.yes).model_dump()
    code = launch(repo, settings, run, as_json=args.json)
    return code if args.json else ask_at_each_pause(repo, run.id, code)
