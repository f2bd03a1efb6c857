"""Disk use over many runs, and the time that `runs` and `report` take on large records.

python scripts/bench_records.py [--runs 1000] [disk] [views]
"""

import argparse
import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from orchestrator.cli import main as run_command

GATE = 'seq 2000; test "$(cat bugs)" = 0 || { echo "FAIL check: $(cat bugs) bugs"; false; }'
UNTILGREEN = Path(sys.executable).with_name("untilgreen")


def shell(line: str) -> str:
    return subprocess.run(["sh", "-ec", line], check=True, capture_output=True, text=True).stdout


def new_repo(folder: Path) -> None:
    folder.mkdir()
    os.chdir(folder)
    shell("git init -q; git config user.name Bench; git config user.email bench@example.invalid")
    shell("echo 0 > bugs; git add -A; git commit -qm Start")


def run(agent: str, expect: int, *options: str) -> None:
    """A whole run, forked from this process to spare Python's start."""
    sys.stdout.flush()
    if not (child := os.fork()):
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        os._exit(run_command(["run", "--quiet", "--gate", GATE, "--agent-cmd", agent, *options]))
    if (code := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])) != expect:
        sys.exit(f"A run exited with {code}, not {expect}.")


def disk(runs: int) -> None:
    """In each ten runs: a stall, its repeat, a repair that is committed, and seven idle ones."""
    import_module("orchestrator.cli.launch")
    print("runs  records  refs  records KB  .git KB  cache entries")
    for number in range(runs):
        if (step := number % 10) == 0:
            shell(f"echo {number + 1} > bugs; git commit -qam Break")
        if step == 2:
            run("echo 0 > bugs", 0, "--apply")
            shell("git commit -qam Repair")
        else:
            run("true", {0: 3, 1: 11}.get(step, 0), "--skip-repeats")
        if (number + 1) % 100 == 0:
            figures = shell(
                "ls .git/untilgreen/runs | wc -l; git for-each-ref refs/untilgreen | wc -l;"
                "for one in .git/untilgreen .git; do du -sk $one | cut -f1; done;"
                'ls "$XDG_CACHE_HOME/untilgreen" | wc -l'
            )
            print("{:4}  {:>7}  {:>4}  {:>10}  {:>7}  {:>13}".format(number + 1, *figures.split()))


def timed(*args: str) -> str:
    def used() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before = used()
    output = subprocess.run([UNTILGREEN, *args], check=True, capture_output=True).stdout
    return f"{used() - before:.2f} CPU s, {len(output) / 1e6:.2f} MB"


def views(runs: int) -> None:
    shell("echo 3 > bugs; git commit -qam Break")
    run("echo $UNTILGREEN_ROUND > bugs", 3)
    [record] = Path(".git/untilgreen/runs").iterdir()
    data = json.loads((record / "run.json").read_text())
    for number in range(1, runs):
        (folder := record.with_name(f"20000101-000000-{number:04x}")).mkdir()
        (folder / "run.json").write_text(json.dumps(data | {"id": folder.name}))
    print(f"runs, with {runs:,} records of 3 rounds: {timed('runs')}")
    shutil.rmtree(".git/untilgreen")
    agent = "for n in 1 2 3 4; do seq 1000 | sed s/^/line_$n/ > part-$UNTILGREEN_ROUND-$n; done"
    last = "[ $UNTILGREEN_ROUND != 50 ] || echo 0 > bugs"
    run(f"{agent}; {last}", 0, "--max-rounds=50", "--stall-rounds=50", "--max-added-lines=999999")
    print(f"report --html, 50 rounds and 200,000 added lines: {timed('report', '--html')}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("parts", nargs="*", default=["disk", "views"])
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(XDG_CACHE_HOME=f"{folder}/cache", XDG_CONFIG_HOME=f"{folder}/config")
        for part in args.parts:
            new_repo(Path(folder, part))
            {"disk": disk, "views": views}[part](args.runs)


if __name__ == "__main__":
    main()
