"""Times the hooks in a repo of 20,000 files, half of them tests: python scripts/bench_hooks.py"""

import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

FOLDERS, FILES_IN_EACH = 100, 100
UNTILGREEN = str(Path(sys.executable).with_name("untilgreen"))


def make_repo(root: Path) -> None:
    for part, prefix in (("src", "module"), ("tests", "test")):
        for number in range(FOLDERS):
            (folder := root / part / f"package_{number}").mkdir(parents=True)
            for file in range(FILES_IN_EACH):
                (folder / f"{prefix}_{file}.py").write_text(f"VALUE = {number}, {file}\n")
    (root / "untilgreen.toml").write_text('gate = "test ! -e red"\n')
    identity = ["-c", "user.name=bench", "-c", "user.email=bench@localhost", "-c", "gc.auto=0"]
    for step in (["init", "-q"], ["add", "-A"], ["commit", "-qnm", "Start", "--no-gpg-sign"]):
        subprocess.run(["git", *identity, *step], cwd=root, check=True)


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(
    label: str,
    argv: list[str],
    times: int,
    expect: str = "",
    before: Callable[[], object] = lambda: None,
    **sent: object,
) -> None:
    taken, worked = [], []
    for _ in range(times):
        before()
        began, cpu = time.perf_counter(), cpu_seconds()
        reply = subprocess.check_output(argv, input=json.dumps(sent), text=True)
        taken.append(time.perf_counter() - began)
        worked.append(cpu_seconds() - cpu)
        if expect not in reply or bool(reply) != bool(expect):
            sys.exit(f"{label}: unexpected reply: {reply}")
    wall, cpu = (statistics.median(seconds) * 1000 for seconds in (taken, worked))
    print(f"{label:<28} {wall:7.0f} ms, {cpu:5.0f} ms of CPU, median of {times}", flush=True)


def main() -> None:
    start, pre, stop = ([UNTILGREEN, "hook", name] for name in ("start", "pre-tool-use", "stop"))

    def turn_that_writes(name: str) -> None:
        Path("red").unlink(missing_ok=True)
        subprocess.run(start, input=b"{}", stdout=subprocess.DEVNULL, check=True)
        Path(name).write_text(str(time.time()))

    with tempfile.TemporaryDirectory() as folder:
        make_repo(Path(folder))
        os.chdir(folder)
        measure("Python alone", [sys.executable, "-c", "pass"], 40)
        measure("start", start, 5)
        edit = {"file_path": "tests/package_99/test_99.py"}
        measure("pre-tool-use, refused edit", pre, 40, "deny", tool_name="Edit", tool_input=edit)
        line = {"command": "pytest -q > log && rm -f log"}
        measure("pre-tool-use, shell command", pre, 40, tool_name="Bash", tool_input=line)
        measure("stop, no change", stop, 5)
        measure("stop, red", stop, 3, "block", lambda: turn_that_writes("red"))
        measure("stop, green", stop, 3, "is green", lambda: turn_that_writes("work"))


if __name__ == "__main__":
    main()
