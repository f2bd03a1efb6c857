"""`untilgreen compare`."""

import argparse
import json
import math
import os
import sys
from pathlib import Path
from typing import Any

from orchestrator.cli import options
from orchestrator.outcomes import CannotProceed
lazy from orchestrator import process
lazy from orchestrator.compare import terminal
lazy from orchestrator.compare.page import write_page
lazy from orchestrator.compare.places import open_places
lazy from orchestrator.compare.planning import Request, comparison_for
lazy from orchestrator.compare.running import carry_out
lazy from orchestrator.compare.spreadsheet import write_csv
lazy from orchestrator.compare.store import Comparison, Shelf, private
lazy from orchestrator.compare.summary import summarise
lazy from orchestrator.compare.terminal import print_table
lazy from orchestrator.git import Repo

EXAMPLES = """\
examples:
  untilgreen compare --agent claude --agent codex --trials 10      on today's red gate
  untilgreen compare --agent claude:haiku --agent claude:opus --from-history 12 --trials 2 \\
      --max-cost 2 --budget 50 --jobs 4 --html compare.html
  untilgreen compare --resume"""

DEFAULT_TRIALS = 5
MAX_JOBS = 256
_AGENT: options.Options = (
    ("--agent", "NAME[:MODEL]+", "an agent to compare"),
    ("--agent-cmd", "CMD+", "a shell command as an agent, with the prompt on stdin"),
    *(option for option in options.AGENT if option[0] not in ("--agent", "--agent-cmd")),
)
_WORK = tuple(one for one in options.WORK if one[0] in ("--setup", "--start-from", "--quiet"))


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [TASK] [options]"
    options.add_task(parser)
    add = parser.add_argument_group("comparison").add_argument
    add("--tasks", type=Path, metavar="FILE", help="a TOML file of repos, commits and gates")
    add("--from-history", type=_count, metavar="N", help="the newest N past fixes as tasks")
    add("--trials", type=_count, metavar="N", help=f"for each agent and task ({DEFAULT_TRIALS})")
    add("--budget", type=_dollars, metavar="USD", help="for all trials together")
    add("--jobs", type=_count, metavar="N", help="trials at once (1, or all the workers' threads)")
    add("--scheduler", metavar="ADDRESS", help="run the trials on dask.distributed")
    add("--html", type=Path, metavar="FILE", help="write a report with plots and every trial")
    add("--csv", type=Path, metavar="FILE", help="write a row for each trial")
    options.add_json(parser)
    add = (
        parser.add_argument_group("earlier comparisons").add_mutually_exclusive_group().add_argument
    )
    latest: dict[str, Any] = {"nargs": "?", "const": "", "metavar": "ID"}
    add("--resume", **latest, help="run the trials that are left (of the latest)")
    add("--retry", **latest, help="run those, and the ones that were counted apart")
    add("--show", **latest, help="report on it, and run nothing")
    add("--fresh", action="store_true", help="begin anew, though the same request is unfinished")
    groups = {"agents": _AGENT, "gate": options.GATE, "limits of each trial": options.LIMITS}
    for title, group in (groups | {"work": _WORK}).items():
        options.add_options(parser, title, group)


def _count(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError("give a whole number from 1 up")
    return int(text)


def _dollars(text: str) -> float:
    try:
        amount = float(text.removeprefix("$"))
    except ValueError:
        amount = 0
    if not 0 < amount < math.inf:
        raise argparse.ArgumentTypeError("give an amount above 0, such as 12.50")
    return amount


def main(args: argparse.Namespace) -> int:

    earlier = next((one for one in (args.resume, args.retry, args.show) if one is not None), None)
    _check(args, is_new=earlier is None)
    try:
        repo = Repo.find(Path.cwd())
    except CannotProceed:
        if earlier is None and not args.tasks:
            raise
        repo = None
    shelf = Shelf(repo)
    found = None if earlier is None else shelf.find(earlier)
    if found and args.show is not None:
        return _report(found, None, args)
    return _report(*_run(found, repo, shelf, args), args)


def _check(args: argparse.Namespace, *, is_new: bool) -> None:
    sources = [args.task is not None or args.task_file, args.tasks, args.from_history]
    if sum(map(bool, sources)) > 1 or (args.tasks and args.start_from):
        cause = "There is more than one source of tasks."
        raise CannotProceed(cause, "Give a task, --tasks or --from-history.")
    if not is_new and (any(sources) or args.trials or options.flags_of(args).keys() - {"quiet"}):
        raise CannotProceed(
            "An earlier comparison keeps its tasks, agents and limits.",
            "Only --jobs, --scheduler, --budget and the output can change.",
        )
    if (args.jobs or 0) > MAX_JOBS:
        raise CannotProceed(f"--jobs cannot be more than {MAX_JOBS}.", "Lower it.")
    for path in filter(None, (args.html, args.csv)):
        if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
            raise CannotProceed(
                f"{path} cannot be written.", "Name a file in a folder that exists."
            )


def _run(
    found: Comparison | None, repo: Repo | None, shelf: Shelf, args: argparse.Namespace
) -> tuple[Comparison, CannotProceed | None]:
    """The comparison, and what stopped it short."""

    def say(text: str) -> None:
        if not args.quiet:
            terminal.say(shelf.secrets.mask(text))

    flags = options.flags_of(args)
    request = Request(
        commands=flags.pop("agent_cmd", []),
        flags=flags,
        text=shelf.secrets.mask(options.task_of(args) or "") or None,
        tasks_file=args.tasks,
        from_history=args.from_history,
        trials=args.trials or DEFAULT_TRIALS,
        jobs=args.jobs,
        budget=args.budget,
        scheduler=args.scheduler,
        fresh=args.fresh,
    )
    process.supervise(keep_awake=True)
    with open_places(repo) as places:
        comparison = found or comparison_for(request, repo, shelf, places, say)
        plan = comparison.plan
        plan.budget, plan.jobs = args.budget or plan.budget, args.jobs or plan.jobs
        plan.scheduler = args.scheduler or (plan.scheduler if found else None)
        with comparison.locked():
            stop = carry_out(
                comparison, places, say, retry=args.retry is not None, quiet=args.quiet
            )
    return comparison, stop


def _report(comparison: Comparison, stop: CannotProceed | None, args: argparse.Namespace) -> int:

    summary = summarise(comparison, stop)
    if args.csv:
        with open(args.csv, "w", encoding="utf-8", newline="", opener=private) as file:
            write_csv(summary["results"], file)
    if args.html:
        with open(args.html, "w", encoding="utf-8", opener=private) as file:
            write_page(comparison, summary, file)
    if args.json:
        json.dump(summary, sys.stdout)
        print()
    else:
        print_table(summary)
    return int(summary["exit_code"])
