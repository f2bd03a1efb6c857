"""Tells the user's files from the agent's changes to them."""

import json
import os
import tempfile
import time
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from orchestrator.git import Repo
from orchestrator.hooks.project import CLI_SETTINGS
from orchestrator.settings import Settings
from orchestrator.settings_sources import PROJECT_FILE, load_settings
from orchestrator.text import printable
from orchestrator.workspace.files import git_for, snapshot, write_files
from orchestrator.workspace.trees import Change, Trees

MAX_UNTRACKED_BYTES = 10**7  # larger files would be read again at every prompt


def checkout_tree(repo: Repo) -> str:
    def is_large(path: str) -> bool:
        with suppress(OSError):
            return os.lstat(repo.root / path).st_size > MAX_UNTRACKED_BYTES
        return False

    return snapshot(repo, repo.root, skip=is_large)


def has_work(trees: Trees, start: str, tree: str) -> bool:
    return any(not change.path.endswith(CLI_SETTINGS) for change in trees.changes(start, tree))


def guess_start(repo: Repo, trees: Trees, tree: str, transcript: str) -> tuple[str, Head]:
    """Where no hook saw the start: the commits and edits that are older than the transcript."""
    began, head = _first_moment(transcript), Head.of(repo)
    if began and head.commit:
        before = repo.git("rev-list", "-1", "--first-parent", f"--min-age={int(began)}", "HEAD")
        head = Head(before or head.commit, head.branch, began)
    committed = trees.tree_of(head.commit) if head.commit else repo.git("mktree")

    def is_older(change: Change) -> bool:
        if began:
            return _last_change(repo.root / change.path) < began
        return not change.old and change.path.endswith(PROJECT_FILE)  # as `init` leaves it

    older = {one.path: one.new for one in trees.changes(committed, tree) if is_older(one)}
    return trees.edit(committed, older), head


def settings_at(repo: Repo, trees: Trees, start: str, tree: str) -> Settings:
    """The settings of `start`, though the checkout has moved on to `tree`."""
    if not any(one.path.endswith(PROJECT_FILE) for one in trees.changes(start, tree)):
        return load_settings(repo, {})
    files = {path: one for path, one in trees.files(start).items() if path.endswith(PROJECT_FILE)}
    with tempfile.TemporaryDirectory(prefix="untilgreen-") as folder:
        write_files(git_for(repo, Path(folder)), files)
        return load_settings(replace(repo, root=Path(folder)), {})


class Head(NamedTuple):
    commit: str | None
    branch: str
    seen: float

    @classmethod
    def of(cls, repo: Repo) -> Head:
        branch = printable(repo.git("symbolic-ref", "-q", "HEAD", ok=(0, 1)))
        return cls(repo.git.resolve("HEAD"), branch, time.time())


def follow_head(trees: Trees, start: str, tree: str, then: Head, now: Head) -> str:
    """`start` with what a checkout, pull or merge brought in from commits older than the turn."""
    if not now.commit or not then.commit or now.commit == then.commit:
        return start
    listed = trees.git("rev-list", "--boundary", f"--max-age={int(then.seen)}", now.commit).split()
    older = [line[1:] for line in listed if line.startswith("-")] if listed else [now.commit]
    if now.branch == then.branch:  # a reset to before a failing test brings nothing in
        older = [one for one in older if trees.git("rev-list", "-1", f"{then.commit}..{one}")]
    brought = {(c.path, c.new) for commit in older for c in trees.changes(then.commit, commit)}
    changes = trees.changes(start, tree)
    return trees.edit(start, {c.path: c.new for c in changes if (c.path, c.new) in brought})


def _first_moment(transcript: str) -> float:
    with suppress(OSError, ValueError, TypeError), open(transcript, "rb") as lines:
        for record in map(json.loads, islice(lines, 20)):
            if "timestamp" in record:
                return datetime.fromisoformat(record["timestamp"]).timestamp()
    return 0


def _last_change(path: Path) -> float:
    """A removal shows in the time of its folder."""
    return os.lstat(next(filter(os.path.lexists, (path, *path.parents)))).st_ctime
