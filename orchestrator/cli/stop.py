"""`untilgreen stop`."""

import argparse
import os
import signal
import time
from contextlib import suppress
from pathlib import Path

from orchestrator.cli import options
from orchestrator.git import Repo
from orchestrator.outcomes import CannotProceed
from orchestrator.record.lock import live_holder
from orchestrator.record.store import Store
from orchestrator.report.summary import print_summary


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_run_id(parser)


def main(args: argparse.Namespace) -> int:
    store = Store(Repo.find(Path.cwd()))
    holder = live_holder(store)
    if not (holder and holder.run and holder.pid):
        print("No run is going in this repo.")
        return 0
    if args.run and store.find(args.run).id != holder.run:
        raise CannotProceed(
            f"That run is over; {holder.run} is the live one.", "Name that, or none."
        )
    with suppress(ProcessLookupError):
        os.kill(holder.pid, signal.SIGTERM)
    while live_holder(store) == holder:
        time.sleep(0.05)
    print_summary(store.load(holder.run))
    return 0
