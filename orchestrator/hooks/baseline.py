"""Tells the user's files from the agent's changes to them."""

import json
import os
from contextlib import suppress
from datetime import datetime
from itertools import islice
from pathlib import Path

from orchestrator.git import Repo
from orchestrator.hooks.project import CLI_SETTINGS
from orchestrator.workspace.files import snapshot
from orchestrator.workspace.trees import Trees

MAX_UNTRACKED_BYTES = 10**7  # larger files would be read again at every prompt


def checkout_tree(repo: Repo) -> str:
    def is_large(path: str) -> bool:
        with suppress(OSError):
            return os.lstat(repo.root / path).st_size > MAX_UNTRACKED_BYTES
        return False

    return snapshot(repo, repo.root, skip=is_large)


def has_work(trees: Trees, start: str, tree: str) -> bool:
    return any(not change.path.endswith(CLI_SETTINGS) for change in trees.changes(start, tree))


def guess_start(repo: Repo, trees: Trees, tree: str, transcript: str) -> str:
    """Where no hook saw the start: HEAD, and the edits that are older than the transcript."""
    head = trees.tree_of("HEAD") if repo.git.resolve("HEAD") else repo.git("mktree")
    began = _first_moment(transcript)
    changes = trees.changes(head, tree)
    older = {one.path: one.new for one in changes if _last_change(repo.root / one.path) < began}
    return trees.edit(head, older)


def follow_head(trees: Trees, start: str, tree: str, old_head: str | None, began: float) -> str:
    """`start` with what a checkout, pull or merge brought in from commits older than the turn."""
    head = trees.git.resolve("HEAD")
    if not head or not old_head or head == old_head:
        return start
    listed = trees.git("rev-list", "--boundary", f"--max-age={int(began)}", head).split()
    older = [line[1:] for line in listed if line.startswith("-")] if listed else [head]
    brought = {(one.path, one.new) for commit in older for one in trees.changes(old_head, commit)}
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
