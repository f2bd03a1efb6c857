"""A comparison's progress on stderr, and its table on stdout."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from rich import box
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn
from rich.table import Table
from rich.text import Text

from orchestrator.compare.figures import figures
from orchestrator.compare.model import Slot, Trial
from orchestrator.report.terminal import Screen
from orchestrator.text import one_line
from orchestrator.units import counted, dollars, duration

_LABEL_WIDTH, _COLUMN_WIDTH = 18, 15


def say(text: str) -> None:
    with suppress(OSError):
        print(one_line(text, 600), file=sys.stderr, flush=True)


@contextmanager
def trial_progress(size: int, done: int, *, quiet: bool) -> Iterator[Callable[[Slot, Trial], None]]:
    """A line for each trial that ends, and on a terminal a bar beneath them."""
    columns = (BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    bar = Progress(*columns, console=Screen(stderr=True), transient=True, refresh_per_second=2)
    trials = bar.add_task("trials", total=size, completed=done)

    def on_trial(slot: Slot, trial: Trial) -> None:
        bar.advance(trials)
        if not quiet:
            count = f"{bar.tasks[0].completed:.0f}/{size}"
            say(f"{count} {slot.agent.name} on {slot.task.name}: {_in_brief(trial)}")

    if not quiet and sys.stderr.isatty():
        bar.start()
    try:
        yield on_trial
    finally:
        with suppress(OSError):
            bar.live.stop()


def _in_brief(trial: Trial) -> str:
    outcome = trial.outcome.replace("_", " ")
    if not trial.is_valid:
        return f"{outcome}. {trial.reason}"
    cost = "" if trial.cost_usd is None else f", {dollars(trial.cost_usd)}"
    return (
        f"{outcome} ({counted(len(trial.rounds), 'round')}, {duration(trial.seconds or 0)}{cost})"
    )


def print_table(summary: dict[str, Any]) -> None:
    screen, agents = Screen(), summary["agents"]
    abreast = max(1, (screen.width - _LABEL_WIDTH) // _COLUMN_WIDTH)
    cost = summary["cost_usd"]
    rows = [
        *(("Noted", note) for note in summary["notes"]),
        ("Stopped", summary["reason"]),
        ("Cost", None if cost is None else dollars(cost)),
        ("Trials", summary["folder"]),
        ("Next", summary["next_step"]),
    ]
    lines = [
        Text(one_line(summary["conclusion"], 600), "bold green" if summary["winner"] else "bold")
    ]
    lines += [
        Text.assemble((f"{label:<8} ", "bold"), one_line(text, 600)) for label, text in rows if text
    ]
    with suppress(OSError):
        for first in range(0, len(agents), abreast):
            screen.print(_table(agents[first : first + abreast]))
        screen.print(Text("\n").join(lines), soft_wrap=True)


def _table(agents: list[dict[str, Any]]) -> Table:
    table = Table("", box=box.SIMPLE_HEAD, pad_edge=False)
    for agent in agents:
        table.add_column(Text(one_line(agent["name"])), justify="right", overflow="fold")
    columns = [figures(agent) for agent in agents]
    for label in columns[0]:
        table.add_row(label, *(column[label] for column in columns))
    return table
