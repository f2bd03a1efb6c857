"""`untilgreen write`."""

import argparse
from pathlib import Path

from orchestrator.cli import options
lazy from orchestrator.cli.launch import launch
lazy from orchestrator.driver import new_run
lazy from orchestrator.git import Repo
lazy from orchestrator.settings_sources import load_settings
lazy from orchestrator.write.order import place_order

DEFAULT_ROUNDS = 5
EXAMPLES = """\
Here --max-rounds is 5 by default.

examples:
  untilgreen write spec.md --file analyze.py
  untilgreen write "Parse ISO durations" --file src/duration.js --tests test/duration.test.js
  untilgreen write spec.md --file analyze.py --agent-cmd "ollama run qwen2.5-coder\""""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s SPEC --file F [options]"
    options.add_spec(parser)
    parser.add_argument("--file", type=Path, required=True, metavar="F", help="the file to write")
    parser.add_argument(
        "--tests",
        action="append",
        default=[],
        metavar="PATH",
        help="a file, folder or glob to show the model (the gate's tests); repeatable",
    )
    parser.add_argument(
        "--prompt-bytes", type=int, metavar="N", help="for a model with a small context (63000)"
    )
    options.add_loop_options(parser)


def main(args: argparse.Namespace) -> int:

    repo = Repo.find(Path.cwd())
    settings = load_settings(repo, options.flags_of(args))
    if "max_rounds" not in settings.model_fields_set:
        settings = settings.model_copy(update={"max_rounds": DEFAULT_ROUNDS})
    run = new_run(repo, "write", options.spec_of(args))
    run.extra = place_order(repo, args.file, args.tests, args.prompt_bytes).model_dump()
    return launch(repo, settings, run, as_json=args.json)
