"""Starts each trial's process by forking one that has untilgreen loaded.

Imports would otherwise be most of a trial's CPU time. multiprocessing's fork server does not do:
it imports from the user's project, and Dask's workers may not use it.
"""

import atexit
import gc
import json
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from pkgutil import walk_packages

import untilgreen
from orchestrator import process
from orchestrator.gate.readers import read_output
from orchestrator.record.model import Run
from orchestrator.settings import Settings

_HAND_OVER_SECONDS = 30
_LOOK_EVERY_SECONDS = 0.25
_PACKAGES = ("adapters", "orchestrator.gate", "orchestrator.guard", "orchestrator.workspace")
_MODULES = ("cli.boundary", "cli.launch", "cli.run", "loop", "settings_sources")


class Nursery:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._server: subprocess.Popen[bytes] | None = None

    def run(
        self,
        args: Sequence[str],
        *,
        cwd: Path,
        env: Mapping[str, str],
        stdout: Path,
        stderr: Path,
        watch: Callable[[], str | None],
    ) -> None:
        """Run `untilgreen ARGS` to its end, or stop it once `watch` gives a reason."""
        for file in (stdout, stderr):
            file.write_bytes(b"")
        env = {**env, "PWD": str(cwd), process.driver.marker: "1"}
        order = json.dumps([args, str(cwd), env, str(stdout), str(stderr)])
        with self._fork() as tether, suppress(ConnectionError):
            tether.sendall(f"{order}\n".encode())
            tether.settimeout(_LOOK_EVERY_SECONDS)
            while not _is_cut(tether):
                if process.driver.stop_signal or watch():
                    with suppress(OSError):  # it has just ended
                        tether.shutdown(socket.SHUT_WR)

    def _fork(self) -> socket.socket:
        ours, theirs = socket.socketpair()
        with self._lock, theirs:
            if not self._server or self._server.poll() is not None:
                self._start()
            socket.send_fds(self._requests, [b"."], [theirs.fileno()])
        return ours

    def _start(self) -> None:
        self._requests, theirs = socket.socketpair()
        with theirs:
            self._server = subprocess.Popen(
                [sys.executable, "-I", "-m", __name__],
                cwd="/",
                env={**os.environ, process.driver.marker: "1"},
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
        atexit.register(self._server.wait)
        atexit.register(self._requests.close)


nursery = Nursery()


def _is_cut(tether: socket.socket) -> bool:
    try:
        return not tether.recv(1)
    except TimeoutError, BlockingIOError:
        return False
    except ConnectionError:
        return True


def _load() -> None:
    for package in map(import_module, _PACKAGES):
        for module in walk_packages(package.__path__, f"{package.__name__}."):
            import_module(module.name)
    for name in _MODULES:
        import_module(f"orchestrator.{name}")
    # These build their patterns and schemas on first use.
    read_output(Path(os.devnull), 1)
    Run(id="", settings=Settings().model_dump()).model_dump()
    gc.freeze()  # so that the forks go on sharing these pages


def _serve() -> socket.socket:
    """Returns only in a fork, with its tether."""
    with socket.socket(fileno=os.dup(0)) as requests:
        while True:
            tethers = socket.recv_fds(requests, 1, 1)[1]
            with suppress(ChildProcessError):
                while os.waitpid(-1, os.WNOHANG)[0]:
                    pass
            if not tethers:
                os._exit(0)
            if not os.fork():
                return socket.socket(fileno=tethers[0])
            os.close(tethers[0])


def _take_order(tether: socket.socket) -> None:
    """Make this fork as good as a new process."""
    with tether.makefile("rb") as lines:
        sys.argv[1:], cwd, env, stdout, stderr = json.loads(lines.readline())
    os.setsid()
    for number, (path, mode) in enumerate([(os.devnull, "rb"), (stdout, "ab"), (stderr, "ab")]):
        with open(path, mode) as file:
            os.dup2(file.fileno(), number)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    process.driver.pid = os.getpid()
    process.driver.marker += f"_{os.getpid()}"


def _stop_when_cut(tether: socket.socket) -> None:
    """A parent that is killed outright cannot end its trials, so each looks after itself."""
    cut_at = None

    def look(_number: int, _frame: object) -> None:
        nonlocal cut_at
        if cut_at and time.monotonic() - cut_at > _HAND_OVER_SECONDS:
            os.kill(os.getpid(), signal.SIGKILL)
        if not cut_at and _is_cut(tether):
            cut_at = time.monotonic()
            os.kill(os.getpid(), signal.SIGTERM)

    tether.setblocking(False)
    tether.set_inheritable(False)
    # A timer, unlike a thread, is safe across the fork that a run makes, and stays on this side.
    os.register_at_fork(after_in_child=tether.close)
    signal.signal(signal.SIGALRM, look)
    signal.setitimer(signal.ITIMER_REAL, _LOOK_EVERY_SECONDS, _LOOK_EVERY_SECONDS)


if __name__ == "__main__":
    _load()
    own = _serve()
    _take_order(own)
    _stop_when_cut(own)
    os._exit(untilgreen.main())
