"""Trials on dask.distributed."""
# mypy: allow-untyped-calls

import logging
import time
import uuid
import warnings
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

from orchestrator import process
from orchestrator.compare import parcel
from orchestrator.compare.model import LOST, Plan, Result, Task, Trial
from orchestrator.compare.places import Places, private_folder
from orchestrator.compare.trial import not_started, run_trial
from orchestrator.git import GitError
from orchestrator.outcomes import CannotProceed, Outcome
from orchestrator.text import one_line

try:
    import distributed
except ImportError:
    raise CannotProceed(
        "--scheduler needs dask.distributed, which is not installed.",
        "Install untilgreen with its extra `cluster`.",
    ) from None

CONNECT_SECONDS = 10
NO_WORKER_SECONDS = 60
_GO_ON = "then go on with `untilgreen compare --resume`."
_WORKER_DIED = "Its worker died. It may have been paid for, so only --retry runs it again."


@contextmanager
def connect(plan: Plan, places: Places) -> Iterator[Cluster]:
    logging.disable()  # Dask logs a traceback for each fault that is explained here
    warnings.filterwarnings("ignore", "Sending large graph")
    try:
        client = distributed.Client(plan.scheduler, timeout=CONNECT_SECONDS)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise CannotProceed(
            f"The scheduler at {plan.scheduler} cannot be reached: {one_line(str(error), 200)}",
            "Give the address that `dask scheduler` printed, such as tcp://HOST:8786.",
        ) from None
    with client:
        yield Cluster(client, plan, places)


class Cluster:
    def __init__(self, client: Any, plan: Plan, places: Places) -> None:
        self._client = client
        self._seen_worker = time.monotonic()
        while not (threads := self._threads()):
            process.sleep_until(time.time() + 0.2)
        self.threads = threads
        ours = version("untilgreen")
        for worker, theirs in client.run(version, "untilgreen", on_error="return").items():
            if theirs != ours:
                cause = f"The worker {worker} does not have untilgreen {ours}."
                raise CannotProceed(cause, "Install the same version on every machine.")
        self._parcels = {}
        for number, task in enumerate(plan.tasks):
            self._parcels[task.name] = target = places.scratch / f"{number}.tar"
            with places.open(task) as place:
                parcel.pack(task, [agent.spec for agent in plan.agents], place, target)

    def run(self, task: Task, spec: str) -> Result:
        key, data = f"trial-{uuid.uuid4().hex}", self._parcels[task.name].read_bytes()
        future = self._client.submit(_on_worker, key, task, spec, data, key=key, retries=0)
        try:
            while not process.driver.stop_signal:
                with suppress(TimeoutError):
                    result: Result = future.result(timeout=1)
                    return result
                self._threads()
            future.cancel()
            return Result(Trial(outcome=LOST, reason=process.INTERRUPTED))
        except distributed.KilledWorker:
            return Result(Trial(outcome=LOST, reason=_WORKER_DIED))
        except CancelledError, OSError:
            cause, remedy = "The scheduler is gone.", f"Start it again, {_GO_ON}"
            raise CannotProceed(cause, remedy, Outcome.AGENT_UNAVAILABLE) from None

    def _threads(self) -> int:
        if threads := sum(self._client.nthreads().values()):
            self._seen_worker = time.monotonic()
        elif time.monotonic() - self._seen_worker > NO_WORKER_SECONDS:
            cause, remedy = "The scheduler has no worker.", f"Start one, {_GO_ON}"
            raise CannotProceed(cause, remedy, Outcome.AGENT_UNAVAILABLE)
        return int(threads)


def _on_worker(key: str, task: Task, spec: str, data: bytes) -> Result:
    # Dask hands the tasks of a dead worker to another, whatever `retries` says.
    # The scheduler keeps this mark, so the second worker sees it.
    begun = distributed.Event(f"{key}-begun")
    if begun.is_set():
        return Result(Trial(outcome=LOST, reason=_WORKER_DIED))
    begun.set()
    worker = distributed.get_worker()

    def unwanted() -> str | None:
        """Dask does not end a running task when its client or its scheduler goes away."""
        ours = worker.state.tasks.get(key)
        is_closing = worker.status in (distributed.Status.closing, distributed.Status.closed)
        return (
            None if ours and ours.state == "executing" and not is_closing else process.INTERRUPTED
        )

    try:
        with private_folder(Path(worker.local_directory)) as folder:
            return run_trial(*parcel.unpack(data, task, spec, folder), watch=unwanted)
    except (CannotProceed, GitError, OSError) as error:
        return not_started(error)
