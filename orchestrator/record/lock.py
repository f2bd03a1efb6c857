"""One run to a repo. The kernel drops the lock with its holder, so a crash leaves none."""

import fcntl
import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from orchestrator import process
from orchestrator.outcomes import CannotProceed, Outcome
from orchestrator.record.store import Store

_WAIT_FOR_DYING_SECONDS = 60
_WAIT_FOR_LOOKER_SECONDS = 0.2


@dataclass(frozen=True)
class Holder:
    run: str = ""
    pid: int = 0
    marker: str = ""


@contextmanager
def locked(store: Store, run_id: str) -> Iterator[None]:
    store.make()
    handle = os.open(store.folder / "lock", os.O_RDWR | os.O_CREAT, 0o600)
    try:
        began = time.monotonic()
        while not _take(handle, fcntl.LOCK_EX):
            holder = _read(handle)
            # A run whose front process was killed is handing its work over, and will let go.
            dying = not (holder.pid and process.is_alive(holder.pid))
            patience = _WAIT_FOR_DYING_SECONDS if dying else _WAIT_FOR_LOOKER_SECONDS
            if time.monotonic() - began > patience:
                raise CannotProceed(
                    f"Run {holder.run} (process {holder.pid}) holds this repo.",
                    "Follow it with `untilgreen show`, or end it with `untilgreen stop`.",
                    Outcome.LOCKED,
                )
            process.sleep_until(time.time() + 0.02)
        if marker := _read(handle).marker:
            process.end_leftovers(marker)
        ours = Holder(run_id, process.driver.pid, process.driver.marker)
        os.pwrite(handle, json.dumps(vars(ours)).ljust(512).encode(), 0)
        try:
            yield
        finally:
            os.ftruncate(handle, 0)
    finally:
        os.close(handle)


def wait_until_free(store: Store) -> None:
    """Raises if a live run holds the repo."""
    with locked(store, ""):
        pass


def live_holder(store: Store) -> Holder | None:
    with suppress(FileNotFoundError), (store.folder / "lock").open("rb") as file:
        if not _take(file.fileno(), fcntl.LOCK_SH):
            return _read(file.fileno())
    return None


def live_run(store: Store) -> str | None:
    holder = live_holder(store)
    return holder.run if holder else None


def _take(handle: int, mode: int) -> bool:
    try:
        fcntl.flock(handle, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _read(handle: int) -> Holder:
    try:
        return Holder(**json.loads(os.pread(handle, 512, 0)))
    except ValueError:
        return Holder()
