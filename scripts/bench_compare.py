"""How `compare` scales, with agents that only wait.

Usage: python scripts/bench_compare.py throughput [--wait SECONDS]
       python scripts/bench_compare.py memory
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

JOBS = 16


class Measured(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_bytes: int


def compare(trials: int, jobs: int, wait: float) -> Measured:
    """`trials` in all, of two agents; the whole command, with its HTML and CSV."""
    with tempfile.TemporaryDirectory() as folder:
        repo, out = Path(folder, "repo"), Path(folder, "out.json")
        repo.mkdir()
        (repo / "bugs").write_text("1\n")
        env = {"PATH": os.environ["PATH"], "HOME": folder}
        subprocess.run(["git", "init", "-q"], cwd=repo, env=env, check=True)
        agents = ["--agent-cmd", f"sleep {wait}; echo 0 > bugs"] * 2
        argv = [sys.executable, "-I", "-m", "untilgreen", "compare", "--json", "--quiet", *agents]
        argv += ["--gate", "grep -qx 0 bugs", "--trials", str(trials // 2), "--jobs", str(jobs)]
        argv += ["--html", f"{folder}/page.html", "--csv", f"{folder}/rows.csv"]
        began = time.monotonic()
        with out.open("w") as printed:
            client = subprocess.Popen(argv, cwd=repo, env=env, stdout=printed)
            usage: resource.struct_rusage = os.wait4(client.pid, 0)[2]
        seconds = time.monotonic() - began
        green = sum(agent["green"] for agent in json.loads(out.read_text())["agents"])
        if green != trials:
            sys.exit(f"Only {green} of {trials} trials were green.")
    # The peak is that of the largest process, which is the client.
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    measured = Measured(seconds, usage.ru_utime + usage.ru_stime, peak)
    print(
        f"{trials} trials, {jobs} at once: {seconds:.1f} s, {peak / 2**20:.0f} MiB, "
        f"{measured.cpu_seconds / trials:.2f} CPU-s for each; load {os.getloadavg()[0]:.1f}",
        flush=True,
    )
    return measured


def throughput(wait: float) -> bool:
    """Each job runs four trials, so that start-up weighs the same on both sides."""
    ratio = JOBS * compare(4, 1, wait).seconds / compare(4 * JOBS, JOBS, wait).seconds
    print(f"With a wait of {wait:g} s, {JOBS} jobs give {ratio:.1f} times one (target: 12).")
    return ratio >= 12


def memory() -> bool:
    few, many = (compare(trials, 4, 0).peak_bytes for trials in (100, 1000))
    print(f"1,000 trials take {many / few:.2f} times the memory of 100 (target: at most 2).")
    return many <= 2 * few


def main() -> int:
    parser = argparse.ArgumentParser(description="How `compare` scales.")
    parser.add_argument("target", choices=("throughput", "memory"))
    parser.add_argument("--wait", type=float, default=5, help="seconds, for throughput (5)")
    args = parser.parse_args()
    return 0 if (throughput(args.wait) if args.target == "throughput" else memory()) else 1


if __name__ == "__main__":
    sys.exit(main())
