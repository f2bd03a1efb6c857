"""`untilgreen apply`."""

import argparse
from pathlib import Path

from orchestrator.cli import options
from orchestrator.git import Repo
from orchestrator.outcomes import CannotProceed, Outcome
from orchestrator.record.lock import live_run
from orchestrator.record.store import Store
from orchestrator.report import facts
from orchestrator.text import printable
from orchestrator.units import counted, some
from orchestrator.workspace.apply import apply


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_run_id(parser)
    options.add_round(parser)


def main(args: argparse.Namespace) -> int:
    repo = Repo.find(Path.cwd())
    store = Store(repo)
    run, live = store.find(args.run), live_run(store)
    if live and (live == run.id or store.load(live).settings.get("in_place")):
        remedy = "Wait for it, or end it with `untilgreen stop`."
        raise CannotProceed(f"Run {live} is still going.", remedy, Outcome.LOCKED)
    if not (run.base and (work := run.work(args.round))):
        cause = f"Run {run.id} ({facts.state(run)}) has no change to apply."
        raise CannotProceed(cause, store.hint_at_work())
    paths = apply(repo, run.base, work, run.refs)
    if work == run.result:
        run.applied = True
        store.save(run)
    if not paths:
        print(f"Your files already have the change of run {run.id}.")
        return 0
    print(
        printable(f"Changed {counted(len(paths), 'file')}: {some(paths, 10)}. Nothing is staged.")
    )
    if run.outcome is not Outcome.GREEN or work != run.result:
        print(f"This is not green work: the run's outcome is {facts.state(run)}.")
    return 0
