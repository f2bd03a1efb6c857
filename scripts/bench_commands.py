"""Times untilgreen's commands on inputs of three sizes, each ten times the last. Prints Markdown.

Exits 1 if a command's time grows more than its input in the last step.
"""

import argparse
import json
import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).parent))  # for `python -m`

from peers.drivers import OURS, program
from peers.install import install
from peers.tables import duration, met, print_table
from peers.trial import SOURCE, Trial, empty_trash, write_all
from repairs.build import commit_all

STEP = 10
LINES_IN_A_ROUND = 2000
GATE = ("--gate", "pytest -q tests/test_value.py")
TEST = "from d0.f0 import value\n\n\ndef test_value():\n    assert value == 2\n"
LOG_LINE = "tests/test_cart.py::test_total[{:09}] PASSED                  [ 50%]\n"

Times = dict[str, float]


def untilgreen(trial: Trial, *args: str, says: str, code: int = 0, event: object = None) -> float:
    """Seconds. It must print `says`, so that a command which gave up early is never timed."""
    trial.log.unlink(missing_ok=True)
    (stdin := trial.home / "stdin").write_text(json.dumps(event))
    seconds = trial.timed([program(trial.work, OURS), *args], stdin, code)
    trial.require(says in trial.log.read_text(), f"`{args[0]}` did not print {says!r}")
    return seconds


def red_run(trial: Trial, rounds: int) -> None:
    turn = f'seq -f "value_%g = $round" {LINES_IN_A_ROUND} >table_$round.py'
    write_all(trial.home, {"turn": turn})
    trial.fill(10)
    limits = ["--max-rounds", str(rounds), "--max-added-lines", "1000000"]
    untilgreen(trial, "run", "--gate", "falling-gate", *limits, says="CEILING", code=2)


def project(trial: Trial, files: int) -> None:
    """One file in ten is a test. The gate runs one of them, which wants `value` to be 2."""
    trial.fill(files - files // 10)
    tests = {f"tests/t{n // 100}/test_{n}.py": TEST for n in range(files // 10)}
    write_all(trial.repo, tests | {"tests/test_value.py": TEST})
    write_all(trial.repo, {"pytest.ini": "[pytest]\npythonpath = .\n"})
    commit_all(trial.repo, "Add tests")
    trial.settle()


def runs(trial: Trial, records: int) -> Callable[[], Times]:
    """The records are copies of a real one."""
    red_run(trial, rounds=6)
    (real,) = (trial.repo / ".git/untilgreen/runs").iterdir()
    for number in range(1, records):
        copy = shutil.copytree(real, real.with_name(f"20200101-000000-{number:04x}"))
        (copy / "run.json").write_text(
            (real / "run.json").read_text().replace(real.name, copy.name)
        )
    return lambda: {"`runs`": untilgreen(trial, "runs", says="20200101-000000-0001")}


def long_run(trial: Trial, rounds: int) -> Callable[[], Times]:
    red_run(trial, rounds)
    last = f"table_{rounds}.py"

    def measure() -> Times:
        trial.git("clean", "-qfd")
        return {
            "`show`": untilgreen(trial, "show", says="CEILING"),
            "`diff`": untilgreen(trial, "diff", says=last),
            "`report`": untilgreen(trial, "report", says="table_1.py"),
            "`report --html`": untilgreen(trial, "report", "--html", says="table_1.py"),
            "`apply`": untilgreen(trial, "apply", says=f"Changed {rounds} file"),
        }

    return measure


def gate(trial: Trial, megabytes: int) -> Callable[[], Times]:
    trial.fill(10)
    lines = megabytes * 10**6 // len(LOG_LINE.format(0))
    log = "".join(map(LOG_LINE.format, range(lines)))
    output = f"=== test session starts ===\n{log}=== {lines} passed in 1.00s ===\n"
    write_all(trial.home, {"output": output})
    argv = ("gate", "--json", "--gate", "cat ~/output")
    return lambda: {"`gate`": untilgreen(trial, *argv, says=f'"passed": {lines}')}


def hooks(trial: Trial, files: int) -> Callable[[], Times]:
    project(trial, files)

    def hook(action: str, says: str = "", edits: str = "") -> float:
        call = {"tool_name": "Edit", "tool_input": {"file_path": str(trial.repo / edits)}}
        event = {"session_id": "s1", "cwd": str(trial.repo)} | call
        return untilgreen(trial, "hook", action, *GATE, says=says, event=event)

    def measure() -> Times:
        write_all(trial.repo, {SOURCE: "value = 0\n"})
        times = {"`hook start`": hook("start")}
        times["`hook pre-tool-use`"] = hook("pre-tool-use", "deny", edits="tests/test_value.py")
        write_all(trial.repo, {SOURCE: "value = 10\n"})
        times["`hook stop`, red"] = hook("stop", "cannot finish")
        write_all(trial.repo, {SOURCE: "value = 1 + 1\n"})
        return times | {"`hook stop`, green": hook("stop", "the gate is green")}

    return measure


def run(trial: Trial, files: int) -> Callable[[], Times]:
    project(trial, files)
    write_all(trial.home, {"turn": f'echo "value += 1" >>{SOURCE}'})
    return lambda: {"`run`, green in round 2": untilgreen(trial, "run", *GATE, says="GREEN")}


class Part(NamedTuple):
    build: Callable[[Trial, int], Callable[[], Times]]  # makes the input; returns what times it
    smallest: int
    unit: str


PARTS = {
    "runs": Part(runs, 10, "records"),
    "long-run": Part(long_run, 1, f"rounds of {LINES_IN_A_ROUND:,} new lines"),
    "gate": Part(gate, 1, "MB of `pytest -v`"),
    "hooks": Part(hooks, 200, "files"),
    "run": Part(run, 2000, "files"),
}


def medians(work: Path, name: str, size: int, repeats: int) -> Times:
    print(f"Measuring: {name}, {size:,}", file=sys.stderr)
    trial = Trial(work, name)
    measure = PARTS[name].build(trial, size)
    os.sync()
    turns = [measure() for _ in range(repeats)]
    trial.discard()
    return {command: median(turn[command] for turn in turns) for command in turns[0]}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--only", nargs="+", default=list(PARTS), choices=PARTS, help="these parts (all)")
    add("--quick", action="store_true", help="leave out the largest size")
    add("--repeats", type=int, default=3, choices=range(1, 100), metavar="N", help="samples (3)")
    add("--work", type=Path, default=Path(tempfile.gettempdir(), "untilgreen-bench-commands"))
    args = parser.parse_args()
    work, steps = args.work.resolve(), ["Small", "Medium", "Large"][: 2 if args.quick else 3]
    install(work, [OURS], sys.executable)
    rows = []
    for name in args.only:
        sizes = [PARTS[name].smallest * STEP**step for step in range(len(steps))]
        columns = [medians(work, name, size, args.repeats) for size in sizes]
        inputs = f"{' / '.join(f'{size:,}' for size in sizes)} {PARTS[name].unit}"
        for command in columns[0]:
            times = [column[command] for column in columns]
            growth = times[-1] / times[-2]
            rows.append(
                [command, inputs, *map(duration, times), f"{growth:.1f}", met(growth <= STEP)]
            )
    print_table(["Command", "Input", *steps, "Growth in the last step", f"At most {STEP}"], rows)
    empty_trash(work)
    return int(any(row[-1] == met(False) for row in rows))


if __name__ == "__main__":
    sys.exit(main())
