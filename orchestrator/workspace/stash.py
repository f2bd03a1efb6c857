"""Stash entries that go beneath the user's own, so that `git stash pop` still takes theirs."""

import os
import time
from pathlib import Path
from typing import NamedTuple

from orchestrator.git import GitError, Repo
from orchestrator.workspace.trees import Trees

PREFIX = "agent-stalled-"
_LOCK_SECONDS = 5


class StashEntry(NamedTuple):
    commit: str
    message: str


def entries(repo: Repo) -> list[StashEntry]:
    """Newest first."""
    rows = repo.git.fields("stash", "list", "-z", "--format=%H %gs")
    return [StashEntry(*row.split(" ", 1)) for row in rows]


def store(repo: Repo, trees: Trees, base: str, tree: str, run: str) -> str:
    message = f"On untilgreen: {PREFIX}{run}"
    index = trees.commit(trees.tree_of(base), f"index on untilgreen: {PREFIX}{run}", base)
    commit = trees.commit(tree, message, base, index)
    before = entries(repo)
    theirs = [position for position, entry in enumerate(before) if PREFIX not in entry.message]
    log = repo.common_dir / "logs/refs/stash"
    if any(entry.commit == commit for entry in before):
        return commit
    if theirs and log.exists():
        _insert_in_log(log, trees, StashEntry(commit, message))
    else:
        trees.as_author("stash", "store", "-m", message, commit)
        # A reftable repo has no log file. Copies go on top before the originals are dropped.
        for position in reversed(theirs):
            trees.as_author(
                "stash", "store", "-m", before[position].message, before[position].commit
            )
        for position in reversed(theirs):
            _drop_at(repo, position + len(theirs) + 1, before[position].commit)
    return commit


def drop(repo: Repo, run: str, keep: str | None = None) -> None:
    """Drop a run's entries, except for the commit `keep`."""
    for position, entry in reversed(list(enumerate(entries(repo)))):
        if entry.message.endswith(f"{PREFIX}{run}") and entry.commit != keep:
            _drop_at(repo, position, entry.commit)


def _drop_at(repo: Repo, position: int, commit: str) -> None:
    if repo.git.resolve(name := f"stash@{{{position}}}") == commit:
        Trees(repo.git).as_author("stash", "drop", "-q", name)


def _insert_in_log(log: Path, trees: Trees, entry: StashEntry) -> None:
    """One rename under git's own lock, so that no crash can lose or reorder an entry."""
    who = os.fsencode(trees.as_author("var", "GIT_COMMITTER_IDENT"))
    commit = entry.commit.encode()
    lock = _take_lock(log.parents[2] / "refs/stash.lock")
    try:
        lines = log.read_bytes().split(b"\n")[:-1]  # oldest first: "old new who\tmessage"
        at = next(at for at, line in enumerate(lines) if PREFIX.encode() not in line)
        previous, _, rest = lines[at].partition(b" ")
        ours = b"%s %s %s\t%s" % (previous, commit, who, entry.message.encode())
        lines[at : at + 1] = [ours, b"%s %s" % (commit, rest)]
        with (draft := log.parents[2] / "untilgreen-stash-log").open("wb") as file:
            file.write(b"\n".join(lines) + b"\n")
            file.flush()
            os.fsync(file.fileno())
        draft.chmod(log.stat().st_mode)
        draft.replace(log)
    finally:
        lock.unlink()


def _take_lock(lock: Path) -> Path:
    # A link appears whole and names its maker, so one that a crash left can be told from git's.
    release_stale_lock(lock.parents[1])
    give_up = time.monotonic() + _LOCK_SECONDS
    while True:
        try:
            lock.symlink_to("held-by-untilgreen")
        except FileExistsError:
            if time.monotonic() > give_up:
                raise GitError(f"{lock} exists; remove it if no git command is running") from None
            time.sleep(0.05)
        else:
            return lock


def release_stale_lock(common_dir: Path) -> None:
    """Only for the holder of the repo's run lock."""
    if (lock := common_dir / "refs/stash.lock").is_symlink():
        lock.unlink()
