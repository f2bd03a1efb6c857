"""Runs untilgreen beside other drivers, offline and with one fake agent, and prints Markdown.

The first run installs the peers from PyPI and npm. Exits 1 if a target is missed.
"""

import argparse
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).parent))  # for `python -m`

from bench_gate_time import TARGET as GATE_TIME_TARGET
from peers import timings
from peers.drivers import BARE_LOOP, OURS, PROGRAMS, SHELL_LOOP
from peers.install import install
from peers.isolation import isolated
from peers.scenarios import RIGHT, SCENARIOS, Verdict, play
from peers.tables import duration, met, print_table
from peers.trial import empty_trash

GATE_DECIDES, CHECKPOINTS = "ralph-runner", "ralph-workflow"  # the only peers that do


class Row(NamedTuple):
    measure: str
    peer: str
    ours: str
    ratio: str
    target: str
    verdict: str


def compared(
    measure: str,
    figures: Mapping[str, float],
    target: float | None,
    against: str | None = None,
    shown: Callable[[float], str] = duration,
) -> Iterator[Row]:
    """With the named peer, or else the best. No row unless both sides were measured."""
    peers = [name for name in figures if name != OURS and against in (None, name)]
    if peers and OURS in figures:
        best = min(peers, key=figures.__getitem__)
        ratio = figures[OURS] / figures[best]
        judged = (f"at most {target:g}", met(ratio <= target)) if target else ("none", "")
        peer = f"{shown(figures[best])} ({best})"
        yield Row(measure, peer, shown(figures[OURS]), f"{ratio:.3g}", *judged)


def scenarios(args: argparse.Namespace) -> Iterator[Row]:
    numbers, drivers = args.scenario or list(SCENARIOS), args.drivers
    with ThreadPoolExecutor(args.jobs) as pool:
        # The slowest driver comes first, so that the others run beside it.
        order = product(sorted(drivers, key=lambda name: name != CHECKPOINTS), numbers)
        jobs = {(n, d): pool.submit(_play, args.work, d, n) for d, n in order}
    played = {key: job.result() for key, job in jobs.items()}
    right = {d: sum(played[n, d].word == RIGHT for n in numbers) for d in drivers}
    calls = {d: sum(played[n, d].seen.calls for n in numbers) for d in drivers}
    rows = [[f"{n} {SCENARIOS[n].name}", *(str(played[n, d]) for d in drivers)] for n in numbers]
    rows += [["Right", *map(str, right.values())], ["Agent calls", *map(str, calls.values())]]
    print_table(["Scenario", *drivers], rows)
    if OURS in drivers:
        ours, all_ = right.pop(OURS), len(numbers)
        most = max(right.values(), default=0)
        best = ", ".join(name for name in right if right[name] == most)
        peer, ratio = f"{most} ({best})" if right else "", f"{ours / most:.3g}" if most else ""
        yield Row(
            f"Right verdicts, of {all_}", peer, str(ours), ratio, str(all_), met(ours == all_)
        )
    yield from compared("Agent calls in those scenarios", calls, 0.5, GATE_DECIDES, str)


def _play(work: Path, driver: str, number: int) -> Verdict:
    verdict = isolated(play, work, driver, number)
    sys.stderr.write(f"Scenario {number}, {driver}: {verdict}\n")
    return verdict


def green(args: argparse.Namespace) -> Iterator[Row]:
    """The other drivers do not stop on the gate."""
    drivers = [name for name in args.drivers if name in (SHELL_LOOP, GATE_DECIDES, OURS)]
    seconds = {name: isolated(timings.time_to_green, args.work, name) for name in drivers}
    measure = "Time to green, slow suite, four rounds"
    yield from compared(measure, seconds, GATE_TIME_TARGET, SHELL_LOOP)
    yield from compared(
        "Time to green, beside a peer that does not confirm", seconds, None, GATE_DECIDES
    )


def rounds(args: argparse.Namespace) -> Iterator[Row]:
    columns = {}
    for files in (timings.SMALL, args.files):
        seconds = {
            name: isolated(timings.round_time, args.work, name, files, args.repeats + 1)
            for name in (BARE_LOOP, *args.drivers)
        }
        status = isolated(timings.git_status_time, args.work, files, args.repeats)
        columns[f"{files:,} files"] = seconds | {timings.GIT_STATUS: status}
    small, large = columns.values()
    rows = ([name, duration(small[name]), duration(large[name])] for name in small)
    print_table(["A round", *columns], rows)
    for size, seconds in columns.items():
        yield from compared(f"A round with its checkpoint, {size}", seconds, 1 / 50, CHECKPOINTS)
    measure = f"A round beside `git status`, {args.files:,} files"
    yield from compared(measure, large, None, timings.GIT_STATUS)


def help_(args: argparse.Namespace) -> Iterator[Row]:
    drivers = [name for name in args.drivers if name != SHELL_LOOP]
    yield from compared(
        "`--help`", isolated(timings.help_times, args.work, drivers, args.repeats), 0.5
    )


def copy(args: argparse.Namespace) -> Iterator[Row]:
    if OURS in args.drivers:
        files, ignored = args.files, args.files * 3 // 2
        seconds = isolated(timings.copy_times, args.work, files, ignored, (args.repeats + 1) // 2)
        yield from compared(f"Private copy, {files:,} files and {ignored:,} ignored", seconds, 1.5)


PARTS = {"scenarios": scenarios, "green": green, "round": rounds, "help": help_, "copy": copy}


def parse_arguments() -> argparse.Namespace:
    drivers = {name.replace(" ", "-"): name for name in PROGRAMS}
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--only", nargs="+", default=[], choices=[*PARTS, *drivers], help="parts, drivers or both")
    add("--scenario", nargs="+", type=int, choices=SCENARIOS, metavar="N", help="of 1 to 13 (all)")
    add("--files", type=int, default=20_000, help="in the large repo (20000)")
    add("--repeats", type=int, default=9, help="samples for a median; half for the copy (9)")
    add("--jobs", type=int, default=4, help="scenarios at a time; timings run alone (4)")
    add("--python", default="3.15", help="for all drivers, as `uv venv` takes it (3.15)")
    add("--work", type=Path, default=Path(tempfile.gettempdir(), "untilgreen-bench"))
    args = parser.parse_args()
    if args.files <= timings.SMALL or min(args.repeats, args.jobs) < 1:
        parser.error(f"--files needs more than {timings.SMALL}, --repeats and --jobs 1 or more")
    args.work = args.work.resolve()
    args.parts = [name for name in PARTS if name in args.only] or list(PARTS)
    args.drivers = [drivers[name] for name in drivers if name in args.only] or list(PROGRAMS)
    return args


def main() -> int:
    args = parse_arguments()
    install(args.work, args.drivers, args.python)
    rows: list[Row] = []
    try:
        for part in args.parts:
            print(f"Measuring: {part}", file=sys.stderr)
            rows += PARTS[part](args)
    finally:  # a part that fails does not cost those before it
        print_table(["Measure", "Best peer", OURS, "Ratio", "Target", "Result"], rows)
    empty_trash(args.work)
    return int(any(row.verdict == met(False) for row in rows))


if __name__ == "__main__":
    sys.exit(main())
