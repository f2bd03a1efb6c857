"""`untilgreen runs`."""

import argparse
import json
import math
import shutil
import sys
import time
from pathlib import Path

from orchestrator.cli import options
from orchestrator.git import Repo
from orchestrator.outcomes import CannotProceed
from orchestrator.record.lock import live_run
from orchestrator.record.model import Run
from orchestrator.record.result import result_of
from orchestrator.record.store import Store
from orchestrator.report import facts
from orchestrator.text import one_line
from orchestrator.units import dollars, duration

_HEADINGS = ("RUN", "STARTED", "OUTCOME", "FAILING", "CALLS", "COST", "TIME", "TASK")
_DROPPED_FIRST = ("TIME", "STARTED", "CALLS", "TASK", "COST", "FAILING")  # on a narrow terminal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_json(parser)


def main(args: argparse.Namespace) -> int:
    store = Store(Repo.find(Path.cwd()))
    runs = []
    for run_id in reversed(store.ids()):
        try:
            runs.append(store.load(run_id))
        except CannotProceed as error:
            print(f"untilgreen: {error.cause}", file=sys.stderr)
    if args.json:
        print(json.dumps([result_of(run) for run in runs]))
    elif not runs:
        print("This repo has no runs. Start one with `untilgreen run`.")
    else:
        live = live_run(store)
        rows = [_HEADINGS, *(_row(run, run.id == live) for run in runs)]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        shown = _columns_that_fit(widths)
        for row in rows:
            print("  ".join(row[column].ljust(widths[column]) for column in shown).rstrip())
    return 0


def _columns_that_fit(widths: list[int]) -> list[int]:
    shown = list(range(len(widths)))
    room = shutil.get_terminal_size().columns if sys.stdout.isatty() else math.inf
    for heading in _DROPPED_FIRST:
        if sum(widths[column] + 2 for column in shown) - 2 > room:
            shown.remove(_HEADINGS.index(heading))
    return shown


def _row(run: Run, live: bool) -> tuple[str, ...]:
    ends = [facts.failing(one) for one in (run.start, run.evidence if run.rounds else None) if one]
    return (
        run.id,
        time.strftime("%a %H:%M", time.localtime(run.started)),
        facts.state(run, live),
        " → ".join(ends),
        str(run.agent_calls),
        "" if run.cost_usd is None else dollars(run.cost_usd),
        duration(run.seconds),
        one_line(run.task or "", 40),
    )
