"""`untilgreen clean`."""

import argparse
from pathlib import Path

from orchestrator.cleaning import tidy
from orchestrator.cleaning.taken import Holdings
from orchestrator.cli import options
from orchestrator.git import Repo
from orchestrator.outcomes import CannotProceed
from orchestrator.record.lock import locked
from orchestrator.record.model import Run
from orchestrator.record.store import Store
from orchestrator.text import printable
from orchestrator.units import counted

EXAMPLES = """\
Work is taken once you have applied, merged or cherry-picked it, or deleted its branch or stash.

examples:
  untilgreen clean                  the latest run, if that loses nothing
  untilgreen clean --all            every run that holds nothing
  untilgreen clean 4f2a --force     that run, with its branch or stash"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_run_id(parser)
    parser.add_argument("--all", action="store_true", help="every run")
    parser.add_argument("--force", action="store_true", help="drop work that was not taken, too")
    parser.add_argument("-n", "--dry-run", action="store_true", help="only say what would go")


def main(args: argparse.Namespace) -> int:
    if args.all and args.run:
        raise CannotProceed("There is both a run and --all.", "Give one of them.")
    repo = Repo.find(Path.cwd())
    store = Store(repo)
    if not (store.ids() or args.run):
        print("This repo has no runs.")
        return 0
    with locked(store, ""):
        runs = _readable(store) if args.all else [store.find(args.run)]
        holdings = Holdings(repo, store)
        kept = [run for run in runs if not _clean(repo, store, run, holdings.of(run), args)]
        if not args.dry_run:
            tidy.remove_leftovers(repo, store)
            tidy.collect_garbage(repo)
    if kept:
        print("Take work with `untilgreen apply RUN`; drop it with `untilgreen clean RUN --force`.")
    if not (args.all or args.run) and (others := len(set(store.ids()) - {runs[0].id})):
        print(f"`untilgreen clean --all` looks at {counted(others, 'other run')} too.")
    return 0


def _readable(store: Store) -> list[Run]:
    runs = []
    for run_id in store.ids():
        try:
            runs.append(store.load(run_id))
        except CannotProceed as error:
            print(printable(f"Kept {run_id}: {error.cause} {error.remedy}"))
    return runs


def _clean(repo: Repo, store: Store, run: Run, held: str | None, args: argparse.Namespace) -> bool:
    """Whether the run goes."""
    if held and not args.force:
        print(printable(f"Kept {run.id}: it holds {held}."))
        return False
    if tidy.occupies_checkout(store, run):
        print(f"Kept {run.id}: only `untilgreen resume {run.id}` can put your checkout back.")
        return False
    gone = ["its record", *([] if args.dry_run else tidy.remove(repo, store, run))]
    lost = f" It held {held}." if held else ""
    rescue = f" Until git collects it, that is commit {run.work()}." if held and run.work() else ""
    what = f"Would remove {run.id}." if args.dry_run else f"Removed {run.id}: {', '.join(gone)}."
    print(printable(what + lost + ("" if args.dry_run else rescue)))
    return True
