"""Times `untilgreen run` beside a plain loop that runs the suite each round and once to confirm.

Both get the same scripted agent, which takes no time. Exits 1 if a case of four rounds misses
the target of one half.
"""

import argparse
import difflib
import os
import shlex
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from repairs.build import DEFAULT_FOLDER, ENV, IGNORED, built, commit_all, run, write
from repairs.replay import RAISED_LIMITS, agent_command, replay
from repairs.task import load_tasks

MADE_UP, SLOW_REPAIRS = "made-up", ("packaging", "jsonschema")
ROUNDS, FILES, TESTS_IN_A_FILE, SUITE_SECONDS = 4, 20, 10, 10
TARGET = 0.5
TEST = """
def test_{number}():
    end = time.process_time() + {seconds}
    while time.process_time() < end:
        pass
    assert shop.price_{function}() == 1
"""


def made_up(folder: Path) -> Path:
    """A suite that computes for ten seconds. Four tests fail, and each round repairs one."""
    home = folder.resolve() / MADE_UP
    shutil.rmtree(home, ignore_errors=True)
    seconds = SUITE_SECONDS / FILES / TESTS_IN_A_FILE
    for file in range(FILES):
        tests = (
            TEST.format(number=n, seconds=seconds, function=ROUNDS if n else min(file, ROUNDS))
            for n in range(TESTS_IN_A_FILE)
        )
        text = "\n".join(["import time\n\nimport shop\n", *tests])
        write(home / f"repo/tests/test_{file}.py", text.encode())
    write(home / "repo/shop.py", "".join(_shop(0)).encode())
    write(home / "repo/.gitignore", IGNORED)
    for done in range(ROUNDS):
        patch = difflib.unified_diff(_shop(done), _shop(done + 1), "a/shop.py", "b/shop.py")
        write(home / f"fix/{done + 1}.patch", "".join(patch).encode())
    commit_all(home / "repo", "A shop with four faults")
    return home


def _shop(repaired: int) -> list[str]:
    right = {*range(repaired), ROUNDS}
    functions = (f"def price_{n}():\n    return {int(n in right)}\n\n" for n in range(ROUNDS + 1))
    return "".join(functions).splitlines(keepends=True)


def stretched(home: Path) -> Path:
    """The repair's parts in four rounds: before its last part, the agent makes idle edits."""
    *first, last = (path.read_bytes() for path in sorted((home / "fix").glob("*.patch")))
    idle = (
        "".join(difflib.unified_diff([], ["A try\n"], "/dev/null", f"b/try-{n}.txt")).encode()
        for n in range(len(first) + 1, ROUNDS)
    )
    for number, patch in enumerate([*first, *idle, last], 1):
        write(home / f"stretched/{number}.patch", patch)
    return home / "stretched"


def plain_loop(patches: Path, gate: str) -> None:
    """It works in the checkout, and has no run of the suite before the first round."""
    home, agent = patches.parent, agent_command(patches)
    script = f"for UNTILGREEN_ROUND in 1 2 3 4 5 6; do {agent}; {gate} && break; done\n{gate}"
    done = subprocess.run(["sh", "-c", script], cwd=home / "repo", env=ENV, capture_output=True)
    run(home / "repo", "git", "reset", "-q", "--hard")
    run(home / "repo", "git", "clean", "-qfd")
    if done.returncode:
        sys.exit(f"the plain loop did not end green in {home}")


def untilgreen(patches: Path, gate: str) -> None:
    home = patches.parent
    result = replay(home, gate, *RAISED_LIMITS, patches=patches.name)
    if result["outcome"] != "green":
        sys.exit(f"untilgreen did not end green in {home}: {result['reason']}")


def timed(job: Callable[[], None]) -> tuple[float, float]:
    """Seconds on the clock, and of processor time in all the processes that it started."""
    clock, processor = time.monotonic(), sum(os.times()[2:4])
    job()
    return time.monotonic() - clock, sum(os.times()[2:4]) - processor


def compare(name: str, patches: Path, gate: str, repeats: int) -> bool:
    """Prints the medians of runs that take turns, and returns whether the target is missed."""
    rounds = len(list(patches.glob("*.patch")))
    jobs = [partial(loop, patches, gate) for loop in (plain_loop, untilgreen)]
    turns = [[timed(job) for job in jobs] for _ in range(repeats)]
    ratios = []
    for column, kind in enumerate(("wall", "CPU")):
        plain, ours = (statistics.median(turn[side][column] for turn in turns) for side in (0, 1))
        ratios.append(ours / plain)
        line = f"plain loop {plain:6.1f} s  untilgreen {ours:6.1f} s  ratio {ours / plain:.2f}"
        print(f"{name:11} {rounds} rounds  {kind:5} {line}", flush=True)
    return rounds == ROUNDS and max(ratios) > TARGET


def main() -> int:
    cases = (MADE_UP, *SLOW_REPAIRS)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--case", action="append", choices=cases, help="by default all")
    parser.add_argument("--repeats", type=int, choices=range(1, 10), default=3)
    parser.add_argument("--folder", type=Path, default=DEFAULT_FOLDER, help="keeps built tasks")
    args = parser.parse_args()
    missed = False
    for name in args.case or cases:
        if name == MADE_UP:
            gate = f"{shlex.quote(sys.executable)} -m pytest -q"
            agents = [made_up(args.folder) / "fix"]
        else:
            task = load_tasks()[name]
            home, gate = built(task, args.folder), task.gate
            agents = [stretched(home), home / "fix"]
        for patches in agents:
            missed |= compare(name, patches, gate, args.repeats)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
