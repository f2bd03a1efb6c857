"""Replays real repairs through `untilgreen run`, and checks each against its recorded counts.

It needs uv. The first run downloads the packages from PyPI and runs their build back ends.
"""

import argparse
import hashlib
import sys
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import Any

from repairs.build import DEFAULT_FOLDER, built, run
from repairs.replay import RAISED_LIMITS, replay
from repairs.task import Task, load_tasks

STALL_ROUNDS, MAX_ADDED_LINES = 2, 800  # the documented defaults


def predicted(task: Task) -> tuple[str, int]:
    """The outcome under the default limits, and the round in which it comes."""
    best = 0
    for number, added in enumerate(accumulate(task.added_by_part), 1):
        if added > MAX_ADDED_LINES:
            return "diff_too_large", number
        # Passes, unlike failures, cannot be improved by breaking an import.
        best = number if task.passing[number] > task.passing[best] else best
        if number - best == STALL_ROUNDS:
            return "stalled", number
    return "green", len(task.parts)


def checkout_state(repo: Path) -> str:
    """A digest of HEAD, the index and every file, ignored ones included."""
    digest = hashlib.sha256((repo / ".git/HEAD").read_bytes())
    digest.update(run(repo, "git", "rev-parse", "HEAD") + run(repo, "git", "ls-files", "-s"))
    for path in sorted(repo.rglob("*")):
        if not path.is_relative_to(repo / ".git"):
            digest.update(bytes(path) + (path.read_bytes() if path.is_file() else b""))
    return digest.hexdigest()


def faults(task: Task, result: dict[str, Any], outcome: str, rounds: int) -> Iterator[str]:
    if (result["outcome"], len(result["rounds"])) != (outcome, rounds):
        yield f"expected {outcome} in round {rounds}: {result['reason']}"
    # Where nothing could be loaded, the runner counts load errors and untilgreen gives no count.
    recorded = [n if ran else None for n, ran in zip(task.failing, task.passing, strict=True)]
    for seen, failing in zip(result["rounds"], recorded[1:], strict=False):
        # A round that ran only the failing tests cannot see what it broke elsewhere.
        if seen["failing"] != failing and not (seen["narrowed"] and seen["failing"] < failing):
            yield f"round {seen['number']}: {seen['failing']} failing, recorded {failing}"
    if not result["branch" if outcome == "green" else "stash"]:
        yield "the work was not handed over"


def check(name: str, task: Task, folder: Path) -> bool:
    home = built(task, folder)
    before = checkout_state(home / "repo")
    outcome, rounds = predicted(task)
    runs: list[tuple[str, tuple[str, ...], str, int]] = [("default", (), outcome, rounds)]
    if outcome != "green":
        runs.append(("raised", RAISED_LIMITS, "green", len(task.parts)))
    right = True
    for limits, options, outcome, rounds in runs:
        result = replay(home, task.gate, *options)
        found = list(faults(task, result, outcome, rounds))
        if checkout_state(home / "repo") != before:
            found.append("the checkout changed")
        counts = ", ".join(
            f"{seen['failing']}{' (narrowed)' * seen['narrowed']}" for seen in result["rounds"]
        )
        verdict = "FAIL" if found else "ok"
        line = f"{verdict} {name} ({limits} limits): {result['outcome']}, failing {counts}"
        print(line, *found, sep="\n    ", flush=True)
        right = right and not found
    return right


def main() -> int:
    tasks = load_tasks()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"by default all of: {', '.join(tasks)}")
    parser.add_argument("--folder", type=Path, default=DEFAULT_FOLDER, help="keeps built tasks")
    args = parser.parse_args()
    if unknown := set(args.names) - set(tasks):
        parser.error(f"no task {min(unknown)}; choose from {', '.join(tasks)}")
    right = [check(name, tasks[name], args.folder) for name in args.names or tasks]
    print(f"{sum(right)} passed, {right.count(False)} failed")
    return 0 if all(right) else 1


if __name__ == "__main__":
    sys.exit(main())
