"""`untilgreen diff`."""

import argparse
import sys
from pathlib import Path

lazy from rich.text import Text

from orchestrator.cli import options
from orchestrator.git import Repo
from orchestrator.outcomes import CannotProceed
from orchestrator.record.store import Store
from orchestrator.report.masks import masked_patch
from orchestrator.text import printable
from orchestrator.workspace.trees import Trees
lazy from orchestrator.report.terminal import Screen


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_run_id(parser)
    options.add_round(parser)
    parser.add_argument("--stat", action="store_true", help="list the files, with their sizes")
    parser.add_argument("--masked", action="store_true", help="mask secrets, to share the patch")


def main(args: argparse.Namespace) -> int:
    repo = Repo.find(Path.cwd())
    run = (store := Store(repo)).find(args.run)
    if not (run.base and (work := run.work(args.round))):
        print(f"Run {run.id} changed nothing. {store.hint_at_work()}", file=sys.stderr)
        return 0
    if not repo.git.resolve(f"{work}^{{tree}}"):
        raise CannotProceed(f"The commits of run {run.id} are gone.", "Choose another run.")
    if args.stat:
        print(repo.git("diff-tree", "-r", "-M", "--stat", run.base, work))
    elif args.masked and (safe := masked_patch(repo, run, work)):
        print(printable(safe), end="")
    elif sys.stdout.isatty():
        _print_in_colour(Trees(repo.git).patch(run.base, work).decode(errors="replace"))
    else:
        sys.stdout.buffer.write(Trees(repo.git).patch(run.base, work, "--binary"))
    return 0


def _print_in_colour(patch: str) -> None:

    styles = {"+": "green", "-": "red", "@": "cyan", "d": "bold"}
    lines = [Text(line, styles.get(line[:1], "")) for line in printable(patch).splitlines()]
    Screen().print(Text("\n").join(lines), soft_wrap=True)
