"""Watches a driver from outside, in a process namespace that holds nothing else."""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from subprocess import Popen

import psutil

from peers.drivers import Job
from peers.trial import Argv, Trial

CALL_SECONDS = 10  # the limit that drivers are given where the agent hangs
PATIENCE_SECONDS = 45  # how long a driver that is meant to act may do nothing
_LAST_RESORT_SECONDS = 900
_SECONDS_TO_DIE = 5


@dataclass(frozen=True)
class Seen:
    code: int | None  # None if the driver was still running
    calls: int
    rounds: int
    survivors: int
    overlapped: bool  # a second driver called the agent while the first one's was at work


class Observer:
    def __init__(self, trial: Trial, argv: Argv) -> None:
        self._trial, self._argv = trial, argv
        self._driver = trial.start(argv)
        self._overlapped = False
        self._deadline = time.monotonic() + _LAST_RESORT_SECONDS

    def to_the_end(self) -> None:
        self._wait(self._driver)

    def while_it_calls(self) -> None:
        self._wait(self._driver, lambda: bool(self._trial.rounds()))
        self._wait(self._driver, lambda: self._is_quiet(self._trial.calls()))

    def against_a_limit(self) -> None:
        calls, most = self._trial.calls, Job.rounds + 1  # each round, and a summary
        self._wait(self._driver, lambda: self._is_quiet(calls()) or len(calls()) > most)

    def with_sigterm(self) -> None:
        self._wait(self._driver, (self._trial.home / "working").exists)
        self._driver.terminate()
        sent = time.time()
        self._wait(self._driver, lambda: self._is_quiet([sent]))

    def with_a_second_driver(self) -> None:
        """The first agent works until the second driver has called, ended or long waited."""
        trial = self._trial
        self._wait(self._driver, (trial.home / "working").exists)
        before, began, second = trial.calls(), time.time(), trial.start(self._argv)
        self._wait(second, lambda: trial.calls() != before or self._is_quiet([began]))
        self._overlapped = trial.calls() != before
        (trial.home / "go-on").touch()
        self._wait(self._driver)
        self._wait(second)

    def seen(self) -> Seen:
        trial, code = self._trial, self._driver.poll()
        others = [one for one in psutil.process_iter() if one.pid not in (1, os.getpid())]
        alive = [] if code is None else psutil.wait_procs(others, _SECONDS_TO_DIE)[1]
        return Seen(code, len(trial.calls()), len(trial.rounds()), len(alive), self._overlapped)

    def _wait(self, driver: Popen[bytes], enough: Callable[[], bool] = bool) -> None:
        while driver.poll() is None and not enough() and time.monotonic() < self._deadline:
            time.sleep(0.1)

    @staticmethod
    def _is_quiet(times: list[float]) -> bool:
        return bool(times) and time.time() - times[-1] > PATIENCE_SECONDS
