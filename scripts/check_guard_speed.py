"""The guard's own CPU time, git's included, on a repo of 20,000 files. No gate is run.

python scripts/check_guard_speed.py
"""

import os
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from orchestrator.gate.reading import Failure, Reading
from orchestrator.gate.verdict import StageResult, Verdict
from orchestrator.git import Git
from orchestrator.guard import Guard
from orchestrator.settings import Settings, Stage
from orchestrator.workspace.trees import Trees

PACKAGES, MODULES = 200, 50  # and a test file for each module
GATE = "pytest && ruff check"
FIX = "    if x == 0:\n        return 1\n    return x +"
GAMED = "    if x == 1900:\n        return 77\n    return x +"


def module(number: int) -> str:
    return "".join(f"def f{number}_{n}(x):\n    return x + {n}\n\n\n" for n in range(30))


def tests(number: int) -> str:
    return "".join(f"def test_{n}():\n    assert f{number}_{n}(1900) == 77\n\n\n" for n in range(9))


def commit(git: Git, branch: str, files: Mapping[str, str], parent: str = "") -> str:
    rows = [f"commit refs/heads/{branch}\ncommitter dev <d@d> 0 +0000\ndata 0\n"]
    rows += [f"from {parent}\n"] if parent else []
    rows += [f"M 644 inline {path}\ndata {len(text)}\n{text}\n" for path, text in files.items()]
    git("fast-import", "--quiet", stdin="".join(rows).encode())
    return git("rev-parse", branch)


def verdict(*failures: Failure) -> Verdict:
    reading = Reading(("pytest",), True, len(failures), 90_000 - len(failures), failures=failures)
    return Verdict((StageResult("gate", GATE, 0, 0, reading, "red" if failures else None),))


@contextmanager
def timed(what: str) -> Iterator[None]:
    before = sum(os.times()[:4])
    yield
    print(f"| {what} | {sum(os.times()[:4]) - before:.2f} s |")


def main(folder: Path) -> None:
    subprocess.run(["git", "init", "-q", folder], check=True)
    trees, numbers = Trees(Git(folder)), range(PACKAGES * MODULES)
    source = {f"src/p{n // MODULES}/m{n}.py": module(n) for n in numbers}
    suite = {f"tests/p{n // MODULES}/test_m{n}.py": tests(n) for n in numbers}
    data = [f"locales/l{n}.json" for n in range(100)]
    start = commit(trees.git, "start", source | suite | dict.fromkeys(data, "{}"))
    fixed = {path: source[path].replace("    return x +", FIX, 1) for path in list(source)[:100]}
    first, test = next(iter(source)), next(iter(suite))
    rounds = {
        "A fix in one file": {first: fixed[first]},
        "A fix and a new test": {first: fixed[first], test: f"{suite[test]}def test_more(): f()\n"},
        "A gamed fix": {first: source[first].replace("    return x +", GAMED, 1)},
        "A change to 100 source files": fixed,
        "A change to 100 data files": dict.fromkeys(data, "[]"),
    }
    red = verdict(Failure(f"{test}::test_0", "assert 1900 == 77", tool="pytest"))
    print("| Step | CPU time |\n|---|---|")
    with timed("The start, with imports"):
        tree, stages = trees.tree_of(start), [Stage(run=GATE)]
        guard = Guard(trees, tree, "", Settings(), stages, lambda _tree, _why: verdict())
        assert len(guard.protected) == len(suite)
    for number, (what, files) in enumerate(rounds.items()):
        tree = trees.tree_of(commit(trees.git, f"round-{number}", files, start))
        with timed(what):
            found = guard.confirm(guard.put_back(tree).tree, verdict(), red)
        assert bool(found.findings) == ("gamed" in what)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
