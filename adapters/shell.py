"""Any shell command as the agent. The line to run is the request's first argument."""

import shlex
import shutil
from collections import deque
from collections.abc import Mapping, Sequence
from pathlib import Path

from adapters.base import Command, Mode, Payer, Probe, Report, Request, Trouble
from adapters.events import brief, exit_detail, words_limit

PROGRAM = "sh"
REPORTS_COST = False
STREAMS = False
CREDENTIALS: Sequence[str] = ()

_CANNOT_START = (126, 127)


def command(request: Request) -> Command:
    line, *arguments = request.args
    if arguments:
        line = f"{line} {shlex.join(arguments)}"
    return Command([shell(request.env), "-c", line], {"UNTILGREEN_ROUND": str(request.round)})


def shell(env: Mapping[str, str]) -> str:
    return shutil.which("bash", path=env.get("PATH")) or "/bin/sh"


class Output:
    """Keeps the end of a command's plain output."""

    has_result = False

    def __init__(self, mode: Mode) -> None:
        self._limit = words_limit(mode)
        self._lines: deque[str] = deque()
        self._size = 0

    def feed(self, line: str) -> str | None:
        self._lines.append(line[-self._limit :])
        self._size += len(self._lines[-1]) + 1
        while self._size > self._limit + 1:
            self._size -= len(self._lines.popleft()) + 1
        return brief(line) or None

    @property
    def text(self) -> str:
        return "\n".join(self._lines)

    def report(self, exit_code: int, stderr: str) -> Report:
        if exit_code == 0:
            return Report(last_words=self.text)
        trouble = Trouble.MISSING if exit_code in _CANNOT_START else Trouble.CRASHED
        return Report(trouble, exit_detail(exit_code, stderr), self.text)


def transcript(request: Request) -> Output:
    return Output(request.mode)


def payer(env: Mapping[str, str]) -> Payer | None:
    return None


def probes(env: Mapping[str, str]) -> Sequence[Probe]:
    return ()


def state_paths(env: Mapping[str, str]) -> Sequence[Path]:
    return ()
