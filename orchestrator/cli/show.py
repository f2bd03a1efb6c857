"""`untilgreen show`."""

import argparse
import json
import time
from pathlib import Path

from orchestrator.cli import options
from orchestrator.git import Repo
from orchestrator.record.lock import live_run
from orchestrator.record.result import result_of
from orchestrator.record.store import EVENTS, Event, Store
from orchestrator.report.summary import print_summary
from orchestrator.report.terminal import progress


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_run_id(parser)
    parser.add_argument(
        "--no-follow", action="store_true", help="print a live run's state and exit"
    )
    options.add_json(parser)


def main(args: argparse.Namespace) -> int:
    store = Store(Repo.find(Path.cwd()))
    run = store.find(args.run)
    if args.json:
        print(json.dumps(result_of(run)))
        return 0
    if live_run(store) == run.id and not args.no_follow:
        _follow(store, run.id)
    live = live_run(store) == run.id
    print_summary(store.load(run.id), live=live, details=True)
    print(f"Logs      {store.runs / run.id}")
    return 0


def _follow(store: Store, run_id: str) -> None:
    (path := store.runs / run_id / EVENTS).touch()
    with path.open("rb") as events, progress() as show:
        pending, live = b"", True
        while live:
            live = live_run(store) == run_id
            *lines, pending = (pending + events.read()).split(b"\n")
            if lines:
                run = store.load(run_id)
                for line in lines:
                    if line.endswith(b"}") and line.count(b'{"time"') == 1:  # not torn by a crash
                        show(run, Event(**json.loads(line)))
            time.sleep(0.2 if live else 0)
