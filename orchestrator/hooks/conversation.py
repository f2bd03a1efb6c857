"""What the hooks remember from one call to the next. A turn lasts from a prompt to its answer."""

import fcntl
import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NoReturn

from pydantic import BaseModel

from orchestrator.gate.plan import plan_gate
from orchestrator.git import GitError, Repo, nul_joined
from orchestrator.guard import Guard
from orchestrator.hooks.baseline import Head, checkout_tree, settings_at
from orchestrator.hooks.project import ALSO_NEW_FILES, Project
from orchestrator.hooks.protocol import Flags
from orchestrator.outcomes import CannotProceed
from orchestrator.record.model import Round
from orchestrator.settings import Settings, Stage
from orchestrator.settings_sources import with_flags
from orchestrator.workspace.files import remove_tree
from orchestrator.workspace.trees import Trees

KEEP_SECONDS = 30 * 86400


class Turn(BaseModel):
    tree: str  # the files as the agent found them; once the turn is over, as it left them
    head: Head
    # As they were at the start, so that the agent cannot choose its own gate.
    settings: dict[str, Any]
    found_stages: list[Stage]
    stops: list[Round] = []  # its attempts to finish, from number 0
    owes_gate: bool = False  # the turn before it changed files and was interrupted
    is_over: bool = False
    gave_up: bool = False  # the agent was let go with no green


class Conversation:
    def __init__(self, project: Project, flags: Flags) -> None:
        self.project, self._flags = project, flags
        self.repo = Repo.find(project.folder)
        self.trees = Trees(self.repo.git)
        self._file = project.state / "turn.json"
        for folder in (project.state.parents[1], project.state.parent, project.state):
            folder.mkdir(mode=0o700, exist_ok=True)

    def last_turn(self) -> Turn | None:
        with suppress(OSError, ValueError):
            turn = Turn.model_validate(json.loads(self._file.read_bytes()))
            return turn if self.repo.git.resolve(f"{turn.tree}^{{tree}}") else None
        return None

    def begin(self, tree: str, start: str | None = None) -> Turn:
        """`tree` is the checkout now; `start` is needed if the agent has already worked on it."""
        start = start or tree
        self._forget_turn()
        self._file.unlink(missing_ok=True)
        self._forget_old_conversations()
        settings = settings_at(self.repo, self.trees, start, tree)
        values = settings.model_dump(mode="json", exclude_unset=True)
        turn = Turn(
            tree=start,
            head=Head.of(self.repo),
            settings=values,
            found_stages=stages_if_any(self.repo, with_flags(values, self._flags)),
        )
        self.save(turn)
        return turn

    def save(self, turn: Turn) -> None:
        # pydantic's own JSON cannot hold a file name that is not UTF-8.
        _write(self._file, json.dumps(turn.model_dump(mode="json")).encode())

    def end(self, turn: Turn, tree: str) -> None:
        over = {"tree": tree, "head": Head.of(self.repo), "stops": [], "is_over": True}
        self.save(turn.model_copy(update=over))
        self._forget_turn()

    def settings(self, turn: Turn) -> Settings:
        return with_flags(turn.settings, self._flags)

    def stages(self, turn: Turn) -> list[Stage]:
        settings = self.settings(turn)
        return [*settings.gate, *settings.full_gate] or turn.found_stages

    def guard(self, turn: Turn) -> Guard:
        return guard_of(self.repo, self.trees, turn.tree, self.settings(turn), self.stages(turn))

    def list_protected(self) -> bytes:
        """Also begins a turn, if no prompt was seen."""
        with self._alone():
            turn = self._open_turn()
            marks = [ALSO_NEW_FILES] if self.settings(turn).protect else []
            listed = nul_joined(["", *marks, *self.guard(turn).protected])
            _write(self.project.protected_list(self._flags), listed)
        return listed

    def bars(self, new_file: str) -> bool:
        """Whether the guard would remove it, whatever it holds."""
        turn = self._open_turn()
        with suppress(GitError):  # a path that no tree can hold
            tree = self.trees.edit(turn.tree, {new_file: b""})
            return bool(self.guard(turn).put_back(tree).findings)
        return False

    def _open_turn(self) -> Turn:
        turn = self.last_turn()
        return turn if turn and not turn.is_over else self.begin(checkout_tree(self.repo))

    @contextmanager
    def _alone(self) -> Iterator[None]:
        """The hooks of parallel tool calls run at once."""
        with (self.project.state / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def _forget_turn(self) -> None:
        for listed in self.project.state.glob("protected-*"):
            listed.unlink(missing_ok=True)

    def _forget_old_conversations(self) -> None:
        for folder in set(self.project.state.parent.iterdir()) - {self.project.state}:
            with suppress(OSError):
                if folder.stat().st_mtime < time.time() - KEEP_SECONDS:
                    remove_tree(folder)


def stages_if_any(repo: Repo, settings: Settings) -> list[Stage]:
    with suppress(CannotProceed):
        return plan_gate(repo, settings).stages
    return []


def guard_of(repo: Repo, trees: Trees, tree: str, settings: Settings, stages: list[Stage]) -> Guard:
    """A guard that lists and puts back. To confirm a green takes a copy: see `confirm.py`."""

    def no_gate(_tree: str, _why: str) -> NoReturn:
        raise AssertionError("another tree cannot be checked in the user's checkout")

    return Guard(trees, tree, repo.subfolder, settings, stages, no_gate)


def _write(file: Path, content: bytes) -> None:
    draft = file.with_name(f"draft-{os.getpid()}")
    draft.write_bytes(content)
    draft.replace(file)
