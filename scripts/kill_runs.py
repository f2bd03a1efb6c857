"""Kills runs at random moments, resumes each, and checks that nothing was lost.

python -m scripts.kill_runs [KILLS] [SEED]
"""

import io
import random
import sys
import tempfile
import traceback
from collections import Counter
from contextlib import redirect_stdout
from importlib import import_module
from pathlib import Path

# The checks are those of the tests, which have no types.
kills = import_module("tests.support.kills")
projects = import_module("tests.support.project")


def main(wanted: int = 200, seed: int = 0) -> int:
    chance, landed, faults = random.Random(seed), Counter[str](), 0
    span = 2.0
    while landed.total() + faults < wanted:
        victim, ends_green = chance.choice(kills.VICTIMS), chance.random() < 0.5
        place = ["--in-place"] if chance.random() < 0.25 else []
        delay = chance.uniform(0, span)
        with tempfile.TemporaryDirectory() as folder, redirect_stdout(io.StringIO()) as log:
            project = projects.Project(Path(folder).resolve(), "project", projects.COUNTER)
            kills.prepare(project)
            try:
                in_time = kills.kill_and_resume(project, delay, victim, ends_green, *place)
            except AssertionError:
                faults += 1
                print(victim, place, delay, log.getvalue(), traceback.format_exc(), file=sys.stderr)
            else:
                landed[victim] += in_time
                span *= 1.02 if in_time else 0.85  # so that it covers a whole run on any machine
    print(f"{wanted} kills, {faults} faults. Killed: {dict(landed)}")
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
