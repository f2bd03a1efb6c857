"""Reads the file given to `--tasks`."""

import difflib
import hashlib
import os
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path
from pydantic import BaseModel, Field, ValidationError

from orchestrator.compare.model import Task
from orchestrator.compare.tasks import OF_THE_REPO, make_task
from orchestrator.git import Git, GitError, Repo
from orchestrator.outcomes import CannotProceed
from orchestrator.settings import Settings, Stages, Text, Texts
from orchestrator.settings_sources import MAX_FILE_BYTES, load_settings
from orchestrator.text import MAX_TASK_BYTES, one_line, read_user_file

_SHAPE = 'Begin each task with a line [[task]], followed by keys such as repo = "../shop".'
_URL = re.compile(r"\w+://|[\w.-]+@[\w.-]+:")


class Entry(BaseModel):
    name: Text | None = None
    repo: Text = "."
    commit: Text | None = None
    task: Text | None = Field(default=None, max_length=MAX_TASK_BYTES)
    gate: Stages = []
    full_gate: Stages = []
    setup: Text | None = None
    protect: Texts = []
    allow: Texts = []
    hidden_tests: Text | None = None


def read_tasks(path: Path, today: Settings, flags: Mapping[str, Any]) -> list[Task]:
    tasks: dict[str, Task] = {}
    for number, table in enumerate(_tables(path), 1):
        try:
            task = _task(_entry(table), number, path.absolute().parent, today, flags)
            if tasks.setdefault(task.name, task) is not task:
                raise CannotProceed(f"An earlier task is also named `{task.name}`.", "Rename one.")
        except CannotProceed as error:
            cause = f"Task {number} in {path}: {error.cause}"
            raise CannotProceed(cause, error.remedy, error.outcome) from None
    return list(tasks.values())


def _tables(path: Path) -> list[dict[str, Any]]:
    try:
        values = tomllib.loads(read_user_file(path, MAX_FILE_BYTES))
    except tomllib.TOMLDecodeError as error:
        remedy = f"{_SHAPE} Put text in straight quotes."
        raise CannotProceed(f"{path} is not valid TOML: {error}.", remedy) from None
    if others := [key for key in values if key not in ("task", "tasks")]:
        raise CannotProceed(f"{path} has `{others[0]}` outside any task.", _SHAPE)
    tables = [one for value in values.values() for one in _listed(value)]
    if not tables or not all(isinstance(one, dict) for one in tables):
        raise CannotProceed(f"{path} lists no task.", _SHAPE)
    return tables


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _entry(table: dict[str, Any]) -> Entry:
    table = {key.replace("-", "_"): value for key, value in table.items()}
    for key in sorted(table.keys() - Entry.model_fields):
        near = difflib.get_close_matches(key.lower(), Entry.model_fields, 1)
        keys = f"The keys are: {', '.join(Entry.model_fields)}."
        raise CannotProceed(
            f"`{key}` is not a key of a task.", f"Did you mean `{near[0]}`?" if near else keys
        )
    try:
        return Entry(**table)
    except ValidationError as error:
        fault = error.errors()[0]
        key, value = ".".join(map(str, fault["loc"])), one_line(repr(fault["input"]), 80)
        remedy = "Put it in quotes." if fault["type"] == "string_type" else f"{fault['msg']}."
        raise CannotProceed(f"`{key}` cannot be {value}.", remedy) from None


def _task(
    entry: Entry, number: int, folder: Path, today: Settings, flags: Mapping[str, Any]
) -> Task:
    is_url = bool(_URL.match(entry.repo))
    repo = Repo.find(_clone(entry.repo) if is_url else _folder(folder, entry.repo))
    own = entry.model_dump(exclude_unset=True, include=set(OF_THE_REPO))
    if entry.hidden_tests:
        own["hidden_tests"] = str(_folder(folder, entry.hidden_tests))
    chosen = {key: flags[key] for key in flags.keys() & OF_THE_REPO} | own
    if chosen.keys() & {"gate", "full_gate"}:  # half of another gate must not stay
        chosen = {"gate": [], "full_gate": []} | chosen
    values = today.model_dump(exclude_unset=True, exclude=set(OF_THE_REPO))
    values |= load_settings(repo, chosen).model_dump(exclude_unset=True, include=set(OF_THE_REPO))
    revision = entry.commit
    if is_url:  # the clone's own branch does not move
        theirs = f"origin/{entry.commit or 'HEAD'}"
        revision = theirs if repo.git.resolve(theirs) else entry.commit
    name = one_line(entry.name or f"{repo.cwd.name}-{number}", 80)
    return make_task(name, repo, revision, entry.task, values)


def _folder(beside: Path, name: str) -> Path:
    if not os.path.isdir(path := beside / os.path.expanduser(name)):
        raise CannotProceed(f"There is no folder {path}.", "Paths start at the file's own folder.")
    return path.resolve()


def _clone(url: str) -> Path:
    """Kept in the cache, where a resumed comparison finds it again."""
    folder = (
        user_cache_path("untilgreen") / "clones" / hashlib.sha256(url.encode()).hexdigest()[:16]
    )
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    root = folder / (
        re.split("[/:]", url.rstrip("/"))[-1].removesuffix(".git").strip(".") or "repo"
    )
    try:
        if root.exists():
            Git(root)("fetch", "-q", "--tags", "--force")
        else:
            Git(folder)("clone", "-q", "--recurse-submodules", "--", url, root)
    except GitError as error:
        remedy = "Check the address, and that git can reach it without asking for a password."
        raise CannotProceed(one_line(str(error)), remedy) from None
    return root
