"""Times the guard on an honest fix in a repo of 20,000 files: `python scripts/bench_guard.py`."""

import resource
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from orchestrator.gate.reading import Failure, Reading
from orchestrator.gate.verdict import StageResult, Verdict
from orchestrator.git import Git
from orchestrator.guard import Guard
from orchestrator.settings import Settings, Stage
from orchestrator.workspace.trees import FILE, Entry, Trees

SOURCE = "".join(
    f"def f{n}(x):\n    if x > {n}:\n        return x\n    return 0\n\n" for n in range(60)
)
FAILURES = (Failure("tests/p0/test_m0.py::test_f", tool="pytest"),)


def verdict(objection: str | None, reading: Reading) -> Verdict:
    return Verdict((StageResult("tests", "pytest", 0, 0, reading, objection),))


def no_gate(_tree: str, why: str) -> Verdict:
    raise SystemExit(f"The guard asked for another run of the gate: {why}")


def cpu_ms(action: Callable[[], object]) -> float:
    """With git's share, so that the figure holds on a busy machine too."""

    def now() -> float:
        git = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.process_time() + git.ru_utime + git.ru_stime

    before = now()
    action()
    return (now() - before) * 1000


def main(folder: Path) -> None:
    subprocess.run(["git", "init", "-q", folder], check=True)
    trees = Trees(Git(folder))
    blob = Entry(FILE, trees.git("hash-object", "-w", "--stdin", stdin=SOURCE.encode()))
    places = [f"p{n // 100}/{{}}m{n % 100}.py" for n in range(10_000)]
    paths = [f"src/{p.format('')}" for p in places] + [f"tests/{p.format('test_')}" for p in places]
    base = trees.edit(trees.git("mktree"), dict.fromkeys(paths, blob))
    red = verdict("red", Reading(("pytest",), True, 1, 9999, 0, failures=FAILURES))
    green = verdict(None, Reading(("pytest",), True, 0, 10_000, 0))
    fixes = [SOURCE.replace(f"> {n}:", f">= {n}:").encode() for n in range(11)]
    first, *later = (trees.edit(base, {paths[0]: fix}) for fix in fixes)
    guard = Guard(Trees(trees.git), base, "", Settings(), [Stage(run="pytest")], no_gate)

    def round_ms(tree: str) -> float:
        return cpu_ms(lambda: guard.confirm(guard.put_back(tree).tree, green, red))

    print(f"listing the protected files, once in a run: {cpu_ms(lambda: guard.protected):.0f} ms")
    print(f"the first green round, which loads a parser: {round_ms(first):.0f} ms")
    print(f"each later green round, median: {statistics.median(map(round_ms, later)):.1f} ms")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
