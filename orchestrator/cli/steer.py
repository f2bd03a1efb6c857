"""`untilgreen steer`."""

import argparse
import os
from pathlib import Path

from orchestrator.cli import options
from orchestrator.git import Repo
from orchestrator.outcomes import CannotProceed
from orchestrator.record.lock import live_run
from orchestrator.record.store import Store
from orchestrator.report import facts
from orchestrator.secrets import Secrets

MAX_ADVICE_BYTES = 5000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", metavar="TEXT", help="the advice")
    options.add_run_id(parser)


def main(args: argparse.Namespace) -> int:
    repo = Repo.find(Path.cwd())
    store = Store(repo)
    live = live_run(store)
    run = store.find(args.run or live)
    if facts.is_good(run):
        raise CannotProceed(f"Run {run.id} is over, and green.", "Start another with a task.")
    add_advice(repo, run.id, args.text)
    when = "its next prompt" if live == run.id else "its prompt when you `untilgreen resume` it"
    print(f"Run {run.id} gets this in {when}.")
    return 0


def add_advice(repo: Repo, run_id: str, text: str) -> None:
    if not 0 < len(text.strip().encode(errors="replace")) <= MAX_ADVICE_BYTES:
        cause = f"Advice must have between 1 and {MAX_ADVICE_BYTES:,} bytes."
        raise CannotProceed(cause, "Say it in a few sentences.")
    Store(repo).add_advice(run_id, Secrets(os.environ, [repo.root, repo.cwd]).mask(text.strip()))
