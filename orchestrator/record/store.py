"""The records of a repo's runs, one folder each, under its git folder."""

import json
import os
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from orchestrator.git import Repo
from orchestrator.outcomes import CannotProceed
from orchestrator.record.model import FORMAT, Run
from orchestrator.secrets import Secrets, each_text
from orchestrator.text import one_line

STATE, EVENTS, ADVICE, MASKS = "run.json", "events.jsonl", "advice", "masks.json"
# A short secret could be part of one of these by chance, and masking would break the record.
_IDENTIFIERS = frozenset(
    {"id", "checkout", "subfolder", "scratch", "log", "branch", "fingerprint", "stash", "upstream"}
    | {"base", "latest", "commit", "tree", "from_tree", "result", "result_tree"}
)


@dataclass(frozen=True)
class Event:
    time: float
    kind: str  # "step", "activity" (the agent's, or the stage that runs), "round" or "warning"
    text: str


class Store:
    def __init__(self, repo: Repo) -> None:
        self.folder = repo.common_dir / "untilgreen"
        self.runs = self.folder / "runs"

    def make(self) -> None:
        self.folder.mkdir(mode=0o700, exist_ok=True)
        self.runs.mkdir(mode=0o700, exist_ok=True)

    def ids(self) -> list[str]:
        """Oldest first."""
        return sorted(path.parent.name for path in self.runs.glob(f"*/{STATE}"))

    def find(self, name: str | None) -> Run:
        """By its id, a unique part of it, or its branch or stash name; by default the latest."""
        ids = self.ids()
        if not ids:
            raise CannotProceed("This repo has no runs.", "Start one with `untilgreen run`.")
        part = (name or ids[-1]).removeprefix("untilgreen/").removeprefix("agent-stalled-")
        matches = [one for one in ids if part in one]
        if len(matches) != 1:
            cause = f"{len(matches) or 'No'} runs match `{name}`."
            raise CannotProceed(cause, "`untilgreen runs` lists their ids.")
        return self.load(matches[0])

    def hint_at_work(self) -> str:
        """For when the latest run is one that had nothing to do."""
        for run_id in reversed(self.ids()):
            with suppress(CannotProceed):
                if self.load(run_id).result:
                    return f"The last run with a change is {run_id}."
        return "No run has a change."

    def load(self, run_id: str) -> Run:
        path = self.runs / run_id / STATE
        try:
            data = json.loads(path.read_bytes())
            if data["format"] > FORMAT:
                raise CannotProceed(f"A later untilgreen wrote {path}.", "Upgrade untilgreen.")
            return Run.model_validate(data)
        except (OSError, ValueError, KeyError, TypeError) as error:
            cause = f"{path} cannot be read: {one_line(str(error), 120)}"
            remedy = f"Remove its folder; the run's work stays under refs/untilgreen/{run_id}/."
            raise CannotProceed(cause, remedy) from None

    def save(self, run: Run, mask: Callable[[str], str] = str) -> None:
        """Whole or not at all, so that a crash or a full disk leaves the last state readable."""
        draft = self.runs / run.id / f"{STATE}.{os.getpid()}"
        draft.write_text(json.dumps(masked(run, mask)))
        draft.replace(draft.with_name(STATE))

    def add_advice(self, run_id: str, text: str) -> None:
        folder = self.runs / run_id / ADVICE
        folder.mkdir(exist_ok=True)
        (draft := folder / f"{time.time_ns()}.draft").write_text(text, "utf-8", errors="replace")
        draft.replace(draft.with_suffix(".txt"))

    def advice(self, run_id: str) -> list[str]:
        files = sorted((self.runs / run_id / ADVICE).glob("*.txt"))
        return [path.read_text("utf-8") for path in files]


def masked(run: Run, mask: Callable[[str], str]) -> dict[str, Any]:
    data = run.model_dump()
    text = json.dumps(data, ensure_ascii=False)
    return data if mask(text) == text else dict(each_text(data, mask, except_for=_IDENTIFIERS))


def new_run_id() -> str:
    """The time in UTC, so that ids sort by age."""
    now = time.time()
    return f"{time.strftime('%Y%m%d-%H%M%S', time.gmtime(now))}-{int(now % 1 * 0x10000):04x}"


class Record:
    """The live run's side of the store."""

    def __init__(
        self, store: Store, run: Run, secrets: Secrets, listener: Callable[[Run, Event], None]
    ) -> None:
        self.store, self.run, self.secrets = store, run, secrets
        self.folder = store.runs / run.id
        self.folder.mkdir(mode=0o700, exist_ok=True)
        self._listener = listener
        self.began = time.time() - run.seconds  # a pause before `resume` does not count

    def save(self) -> None:
        self.run.seconds = time.time() - self.began
        self.store.save(self.run, self.secrets.mask)

    def masked(self) -> Run:
        return Run.model_validate(masked(self.run, self.secrets.mask))

    def say(self, text: str, kind: str = "step") -> None:
        event = Event(time.time(), kind, one_line(self.secrets.mask(text), 500))
        with suppress(OSError), (self.folder / EVENTS).open("a") as events:
            events.write(f"{json.dumps(vars(event))}\n")
        self._listener(self.run, event)
