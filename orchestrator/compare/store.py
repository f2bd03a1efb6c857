"""Comparisons on disk: one folder each, with the plan and a file for each trial."""

import fcntl
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from platformdirs import user_state_path

from orchestrator.compare.model import CUT_OFF, FORMAT, Plan, Result, Slot, Trial
from orchestrator.git import Repo
from orchestrator.outcomes import CannotProceed, Outcome
from orchestrator.record.store import Store
from orchestrator.secrets import Secrets, each_text
from orchestrator.text import one_line

_PLAN = "plan.json"
_IDENTIFIERS = frozenset({"id", "fingerprint", "checkout", "subfolder", "start", "fix"})


class Comparison:
    def __init__(self, folder: Path, secrets: Secrets, plan: Plan | None = None) -> None:
        self.folder, self.secrets = folder, secrets
        self.plan = plan or _read(folder / _PLAN, Plan)

    def save_plan(self) -> None:
        masked = each_text(self.plan.model_dump(), self.secrets.mask, _IDENTIFIERS)
        _write(self.folder / _PLAN, json.dumps(masked).encode())

    def trial(self, slot: Slot) -> Trial | None:
        path = self.folder / f"{slot.number}.json"
        return _read(path, Trial) if path.exists() else None

    def trials(self) -> Iterator[tuple[Slot, Trial | None]]:
        """One at a time, so that their number costs no memory."""
        return ((slot, self.trial(slot)) for slot in self.plan.slots())

    def patch_file(self, slot: Slot) -> Path:
        return self.folder / f"{slot.number}.patch"

    def save(self, slot: Slot, result: Result) -> None:
        if result.patch:
            _write(self.patch_file(slot), result.patch)
        else:
            self.patch_file(slot).unlink(missing_ok=True)
        _write(self.folder / f"{slot.number}.json", json.dumps(result.trial.model_dump()).encode())

    @property
    def is_finished(self) -> bool:
        return all(trial and trial.outcome != CUT_OFF for _, trial in self.trials())

    @contextmanager
    def locked(self) -> Iterator[None]:
        with open(self.folder / "lock", "wb", opener=private) as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                cause = f"Comparison {self.plan.id} is still running."
                remedy = "See how far it is with `untilgreen compare --show`."
                raise CannotProceed(cause, remedy, Outcome.LOCKED) from None
            yield


class Shelf:
    """The comparisons of a repo, or those that were started outside any."""

    def __init__(self, repo: Repo | None) -> None:
        self._home = Store(repo).folder if repo else user_state_path("untilgreen")
        self._folder = self._home / "comparisons"
        self.secrets = Secrets(os.environ, [repo.root, repo.cwd] if repo else [])

    def add(self, plan: Plan) -> Comparison:
        for folder in (self._home, self._folder, self._folder / plan.id):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return Comparison(self._folder / plan.id, self.secrets, plan)

    def find(self, part: str) -> Comparison:
        """By a unique part of its id; with none, the latest."""
        folders = self._folders()
        if not folders:
            raise CannotProceed("There is no comparison here.", "See `untilgreen compare --help`.")
        matches = [one for one in folders if part in one.name] if part else folders[:1]
        if len(matches) != 1:
            ids = ", ".join(one.name for one in folders[:10])
            cause = f"{len(matches) or 'No'} comparisons match `{part}`."
            raise CannotProceed(cause, f"The latest are {ids}.")
        return Comparison(matches[0], self.secrets)

    def unfinished(self, fingerprint: str) -> Comparison | None:
        """The latest comparison of the same request, unless it came to its end."""
        for folder in self._folders():
            with suppress(CannotProceed):
                if (found := Comparison(folder, self.secrets)).plan.fingerprint == fingerprint:
                    return None if found.is_finished else found
        return None

    def _folders(self) -> list[Path]:
        return sorted((path.parent for path in self._folder.glob(f"*/{_PLAN}")), reverse=True)


def private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _write(path: Path, data: bytes) -> None:
    """Whole or not at all."""
    with open(draft := path.with_suffix(".draft"), "wb", opener=private) as file:
        file.write(data)
    draft.replace(path)


def _read[Stored: (Plan, Trial)](path: Path, kind: type[Stored]) -> Stored:
    try:
        data = json.loads(path.read_bytes())
        if data["format"] > FORMAT:
            raise CannotProceed(f"A later untilgreen wrote {path}.", "Upgrade untilgreen.")
        return kind.model_validate(data)
    except (OSError, ValueError, KeyError, TypeError) as error:
        cause = f"{path} cannot be read: {one_line(str(error), 120)}"
        raise CannotProceed(cause, "Remove that file; what it recorded will run again.") from None
