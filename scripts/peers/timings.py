"""The timed parts. Each function is called in isolation, and returns seconds."""

import os
import shlex
import shutil
import time
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from statistics import median

from bench_gate_time import ROUNDS, made_up

from peers.drivers import OURS, Job, prepare, program
from peers.trial import SOURCE, Trial

SMALL = 10
GIT_STATUS, CP = "`git status`", "`cp -a`"


def time_to_green(work: Path, driver: str) -> float:
    trial = Trial(work, f"green/{driver}")
    task = made_up(trial.folder)
    trial.repo = task / "repo"
    patch = f"{shlex.quote(str(task))}/fix/$round.patch"
    (trial.home / "turn").write_text(f"git apply {patch}; ((round < {ROUNDS})) || finished")
    seconds = trial.timed(prepare(driver, trial, Job("python -m pytest -q")))
    trial.require(len(trial.rounds()) == ROUNDS, f"{driver} did not take {ROUNDS} rounds")
    return seconds


def round_time(work: Path, driver: str, files: int, rounds: int) -> float:
    """The median from one call to work to the next, so that neither start nor end counts."""
    trial = Trial(work, f"round/{driver}", f'echo "# edit $round" >>{SOURCE}; finished')
    trial.fill(files)
    argv = prepare(driver, trial, Job("falling-gate", rounds, every_round=True))
    trial.settle()
    trial.timed(argv, code=None)
    trial.require(len(trial.rounds()) == rounds, f"{driver} did not play {rounds} rounds")
    trial.discard()
    return median(later - earlier for earlier, later in pairwise(trial.rounds()))


def git_status_time(work: Path, files: int, repeats: int) -> float:
    trial = Trial(work, "round/status")
    trial.fill(files)
    trial.settle()
    seconds = median(trial.timed(["git", "status"]) for _ in range(repeats))
    trial.discard()
    return seconds


def help_times(work: Path, drivers: Sequence[str], repeats: int) -> dict[str, float]:
    trial = Trial(work, "help")
    turns = [
        {driver: trial.timed([program(work, driver), "--help"]) for driver in drivers}
        for _ in range(1 + repeats)
    ]
    return {driver: median(turn[driver] for turn in turns[1:]) for driver in drivers}


def copy_times(work: Path, files: int, ignored: int, repeats: int) -> dict[str, float]:
    """untilgreen's is the time until its copy is ready, less the same in a tiny repo."""
    large, tiny = Trial(work, "copy/large"), Trial(work, "copy/tiny")
    large.fill(files, ignored)
    tiny.fill(SMALL)
    large.settle()
    turns = [(_cp(large), _until_copied(large) - _until_copied(tiny)) for _ in range(repeats)]
    large.discard()
    return dict(zip((CP, OURS), map(median, zip(*turns, strict=True)), strict=True))


def _cp(trial: Trial) -> float:
    os.sync()
    seconds = trial.timed(["cp", "-a", trial.repo, trial.home / "copy"])
    shutil.rmtree(trial.home / "copy")
    return seconds


def _until_copied(trial: Trial) -> float:
    """The set-up command is the first thing to run in the copy."""
    options = ["--gate", "true", "--setup", "date +%s.%N >~/copied"]
    os.sync()
    began = time.time()
    trial.timed([program(trial.work, OURS), "run", *options])
    return float((trial.home / "copied").read_text()) - began
