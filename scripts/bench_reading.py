"""Measures the time and memory that reading a gate's output takes.

Usage: python scripts/bench_reading.py [MEGABYTES ...]
"""

import multiprocessing
import resource
import sys
import tempfile
import time
from pathlib import Path

from orchestrator.gate.readers import read_output

PYTEST_END = "=== short test summary info ===\nFAILED t.py::a - no\n=== 1 failed in 1.00s ===\n"
GREEN_END = "Ran 1 test in 0.1s\n\nOK\n"  # with exit 0, which is searched for hidden failures
# A start, a line that is repeated with a running number, and an end.
SHAPES = {
    "unrecognised log": ("", "2024-05-01 12:00:00 INFO worker {} handled a request\n", ""),
    "one line": ("", "word{} ", ""),
    "log, then pytest": ("", "INFO worker {} handled a request in time\n", PYTEST_END),
    "log, then a pass": ("", "INFO worker {} handled a request in time\n", GREEN_END),
    "plain failures": ("ok first\n", "FAIL case_{}: expected 25, got 26\n", ""),
    "pytest -v": (
        "=== test session starts ===\n",
        "tests/test_cart.py::test_total[{}] PASSED                    [ 50%]\n",
        PYTEST_END,
    ),
    "labelled lines": ("[0] start\n", "[0] INFO worker {0}\n[1] FAIL case_{0}: no\n", ""),
    "ruff findings": ("", "app/cart.py:{}:1: F401 `os` imported but unused\n", ""),
    "JUnit XML": (
        "<testsuite>",
        '<testcase classname="tests.test_cart" name="test_{}" time="0.001"/>',
        "</testsuite>",
    ),
}


def write(log: Path, shape: str, megabytes: int) -> None:
    start, line, end = SHAPES[shape]
    with log.open("w") as file:
        file.write(start)
        number = 0
        while file.tell() < megabytes * 1_000_000:
            file.write("".join(map(line.format, range(number, number + 5000))))
            number += 5000
        file.write(end)


def peak_megabytes() -> float:
    unit = 1e6 if sys.platform == "darwin" else 1e3
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / unit


def measure(log: Path, label: str, exit_code: int) -> None:
    idle, started = peak_megabytes(), time.process_time()
    reading = read_output(log, exit_code)
    seconds, memory = time.process_time() - started, peak_megabytes() - idle
    print(f"{label} {seconds:6.2f} s {memory:4.0f} MB more, failing: {reading.failing}", flush=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "log")
        for megabytes in map(int, sys.argv[1:] or ["10", "100"]):
            for shape in SHAPES:
                write(log, shape, megabytes)
                # A process for each, since a peak of memory never falls.
                label = f"{megabytes:4} MB {shape:18}"
                exit_code = int(SHAPES[shape][2] != GREEN_END)
                process = multiprocessing.Process(target=measure, args=(log, label, exit_code))
                process.start()
                process.join()


if __name__ == "__main__":
    main()
