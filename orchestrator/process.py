"""Starts commands, and sees to it that nothing they start outlives them."""

import ctypes
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

lazy import psutil
lazy import sh

from orchestrator.outcomes import CannotProceed, Outcome

TIMED_OUT = "timed out"
INTERRUPTED = "interrupted"
TOO_MUCH_OUTPUT = "printed more than 2 GB"
MAX_OUTPUT_BYTES = 2 * 10**9
GRACE_SECONDS = 3.0
_POLL_SECONDS = 0.1
_ANY_EXIT = list(range(-64, 256))
_PR_SET_CHILD_SUBREAPER = 36
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)

File = IO[bytes]


@dataclass
class _Driver:
    pid: int  # the process that the user started
    marker: str  # a variable that every descendant inherits
    adopts_orphans: bool = False
    stop_signal: int = 0
    worker: int = 0
    watchdog: subprocess.Popen[bytes] | None = None


driver = _Driver(os.getpid(), f"STARTED_BY_UNTILGREEN_{os.getpid()}_{time.time_ns()}")


@dataclass(frozen=True)
class Exit:
    code: int  # negative for a signal
    seconds: float
    ended: str | None = None  # why it was ended from outside


def supervise(*, keep_awake: bool = False) -> None:
    """Split into a worker, which returns, and a front that waits and exits with its code.

    SIGKILL cannot be caught, so each of the two cleans up when the other dies. From here on a
    signal raises nothing by itself: `raise_if_interrupted` does, at points where that is safe.
    """
    if driver.worker == os.getpid():  # a second run of the same command
        return
    # Under nohup the user has asked to survive a hang-up.
    ignores_hangup = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
    handled = [number for number in _STOP_SIGNALS if number != signal.SIGHUP or not ignores_hangup]
    inherited = set(psutil.Process().children()) if _has_children() else set()
    watchdog = _start_watchdog()
    lifeline, front_end = os.pipe()
    signal.pthread_sigmask(signal.SIG_BLOCK, handled)
    _adopt_orphans()
    worker = os.fork()

    def on_signal(number: int, _frame: object) -> None:
        if worker:
            with suppress(ProcessLookupError):
                os.kill(worker, number)
        else:
            driver.stop_signal = driver.stop_signal or number

    for number in handled:
        signal.signal(number, on_signal)
    if not worker:
        os.setsid()
        driver.worker = os.getpid()
    signal.pthread_sigmask(signal.SIG_UNBLOCK, handled)
    if worker:
        _wait_in_front(worker, inherited, watchdog, keep_awake)
    os.close(front_end)
    driver.watchdog = watchdog  # keeps this half's end of its pipe open
    _adopt_orphans()
    threading.Thread(target=_notice_death_of_front, args=(lifeline,), daemon=True).start()


def _start_watchdog() -> subprocess.Popen[bytes]:
    """Cleans up if both halves die at once. Its name escapes `pkill -f untilgreen`."""
    sweep = f"from {__name__} import end_leftovers; end_leftovers({driver.marker!r})"
    return subprocess.Popen(
        ["/bin/sh", "-c", 'read all_is_well || exec "$PYTHON" -E -c "$SWEEP"'],
        cwd=Path(__file__).parents[1],
        env={"PYTHON": sys.executable, "SWEEP": sweep},
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


def _wait_in_front(
    worker: int, inherited: set[psutil.Process], watchdog: subprocess.Popen[bytes], keep_awake: bool
) -> None:
    inhibitor = _inhibit_sleep() if keep_awake else None
    code = os.waitstatus_to_exitcode(os.waitpid(worker, 0)[1])
    if inhibitor:
        with suppress(subprocess.TimeoutExpired):
            inhibitor.communicate(timeout=1)
        inhibitor.kill()
    if code < 0:
        _sweep(lambda: _started(spare=inherited), grace=0)
        with suppress(OSError):
            cause = f"untilgreen was killed by signal {-code}."
            os.write(2, f"{cause} If a run was going, use `untilgreen resume`.\n".encode())
    watchdog.communicate(b"\n")
    os._exit(code if code >= 0 else 128 - code)


def _inhibit_sleep() -> subprocess.Popen[bytes] | None:
    """Holds off idle sleep for as long as `cat` has its standard input."""
    for argv in (
        ["caffeinate", "-i"],
        ["systemd-inhibit", "--what=idle:sleep", "--why=untilgreen"],
    ):
        if shutil.which(argv[0]):
            quiet = subprocess.DEVNULL
            return subprocess.Popen(
                [*argv, "cat"],
                stdin=subprocess.PIPE,
                stdout=quiet,
                stderr=quiet,
                start_new_session=True,  # with a terminal, polkit may ask for a password
            )
    return None


def _notice_death_of_front(lifeline: int) -> None:
    os.read(lifeline, 1)
    driver.stop_signal = signal.SIGKILL


def _adopt_orphans() -> None:
    if sys.platform == "linux":
        driver.adopts_orphans = ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == 0


def raise_if_interrupted() -> None:
    if number := driver.stop_signal:
        cause = f"Stopped by {signal.Signals(number).name}."
        raise CannotProceed(cause, "", Outcome.INTERRUPTED, signal=number)


def sleep_until(moment: float) -> None:
    """By the wall clock, so that time in suspend counts."""
    while (left := moment - time.time()) > 0:
        raise_if_interrupted()
        time.sleep(min(left, 2 * _POLL_SECONDS))


def shell(line: str, env: Mapping[str, str], *options: str) -> list[str]:
    """The arguments that run `line`. `options` are for bash, and dropped where it is missing."""
    bash = shutil.which("bash", path=f"{env.get('PATH', '')}{os.pathsep}{os.defpath}")
    return [bash, *options, "-c", line] if bash else ["/bin/sh", "-c", line]


def find_program(name: str, cwd: Path, env: Mapping[str, str]) -> str | None:
    return shutil.which(str(cwd / name) if "/" in name else name, path=env.get("PATH"))


def run(
    argv: Sequence[str],
    *,
    cwd: Path,
    env: Mapping[str, str],
    stdout: Path,
    timeout: float,
    stderr: Path | None = None,
    stdin: Path = Path(os.devnull),
    watch: Callable[[], str | None] = lambda: None,
    stop_signal: int = signal.SIGTERM,
    alone: bool = True,
    interruptible: bool = True,
) -> Exit:
    """Run a command to its end, then end all that it started.

    Output goes to files, so its size costs no memory; `stderr` joins `stdout` unless given.
    `watch` is called often, from another thread, and may return a reason to end the command.
    Pass `alone=False` when other threads run commands too: only its process group is ended.
    """
    started = time.monotonic()  # stands still in suspend, which is therefore no hang
    stdout.write_bytes(b"")
    with (
        stdin.open("rb") as source,
        stdout.open("ab") as out,
        (stderr or stdout).open("ab") as err,
    ):
        try:
            child = _start(argv, cwd, env, source, out, err)
        except (sh.CommandNotFound, sh.ForkException) as error:
            missing = isinstance(error, sh.CommandNotFound)
            cause = "command not found" if missing else str(error).strip().splitlines()[-1]
            err.write(os.fsencode(f"sh: {argv[0]}: {cause}\n"))
            return Exit(127 if missing else 126, time.monotonic() - started)

        def reason_to_end() -> str | None:
            if interruptible and driver.stop_signal:
                return INTERRUPTED
            if time.monotonic() - started > timeout:
                return TIMED_OUT
            if max(os.fstat(file.fileno()).st_size for file in (out, err)) > MAX_OUTPUT_BYTES:
                return TOO_MUCH_OUTPUT
            return watch()

        ended = _wait(child, reason_to_end, stop_signal)
    seconds = time.monotonic() - started
    if alone:
        _sweep(_started, grace=0 if ended else 1)
    _signal_group(child.pid, signal.SIGKILL)
    return Exit(child.exit_code, seconds, ended)


def _start(
    argv: Sequence[str], cwd: Path, env: Mapping[str, str], stdin: File, out: File, err: File
) -> sh.RunningCommand:
    program = find_program(argv[0], cwd, env)
    if not program:
        raise sh.CommandNotFound(argv[0])
    warnings.filterwarnings(
        "ignore", r".*use of fork\(\) may lead to deadlocks", DeprecationWarning
    )
    command = sh.Command(program)
    return command(
        *argv[1:],
        _cwd=str(cwd),
        _env={**env, "PWD": str(cwd), driver.marker: "1"},
        _in=stdin,
        _out=out,
        _err=err,
        _tty_out=False,
        _new_session=True,
        _bg=True,
        _bg_exc=False,
        _ok_code=_ANY_EXIT,
    )


def _wait(
    child: sh.RunningCommand, reason_to_end: Callable[[], str | None], first: int
) -> str | None:
    done = threading.Event()
    ended: str | None = None
    fault: Exception | None = None

    def monitor() -> None:
        nonlocal ended, fault
        try:
            while not ended and not done.wait(_POLL_SECONDS):
                ended = reason_to_end()
        except Exception as error:  # noqa: BLE001 - raised again below, once the child is gone
            fault = error
        if not done.is_set():
            _signal_group(child.pid, first)
            if not done.wait(1 if driver.stop_signal == signal.SIGKILL else GRACE_SECONDS):
                _signal_group(child.pid, signal.SIGKILL)

    thread = threading.Thread(target=monitor, daemon=True)
    thread.start()
    child.wait()
    done.set()
    thread.join()
    if fault:
        _sweep(_started, grace=0)
        raise fault
    return ended


def _signal_group(leader: int, number: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, number)


def _has_children() -> bool:
    if sys.platform != "linux":
        return True
    try:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except ChildProcessError:
        return False
    return True


def _started(spare: set[psutil.Process] | None = None) -> set[psutil.Process]:
    if not driver.adopts_orphans:
        return _marked(driver.marker)
    if not _has_children():
        return set()
    spared = {kin for one in spare or () if one.is_running() for kin in (one, *one.children(True))}
    return set(psutil.Process().children(recursive=True)) - spared


def _marked(marker: str) -> set[psutil.Process]:
    found = set()
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if marker in process.environ() and process.pid != os.getpid():
                found |= {process, *process.children(recursive=True)}
    return found


def _sweep(find: Callable[[], set[psutil.Process]], grace: float) -> None:
    """Looks again after each pass, since a process may fork while it is being ended."""
    started = time.monotonic()
    asked: set[psutil.Process] = set()
    while (left := find()) and (waited := time.monotonic() - started) < grace + 5:
        for process in left:
            with suppress(psutil.Error):
                if waited >= grace:
                    process.kill()
                elif process not in asked:
                    process.terminate()
        asked |= left
        time.sleep(0.005)
        for process in left:
            with suppress(ChildProcessError):
                os.waitpid(process.pid, os.WNOHANG)


def end_leftovers(marker: str) -> None:
    """End what a driver started, if both of its halves were killed."""
    _sweep(lambda: _marked(marker), grace=0)


def is_alive(pid: int) -> bool:
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
