"""What git shows to a gate, which may list its files with it or ask it what changed."""

import os
import re
from contextlib import suppress
from pathlib import Path

from orchestrator.git import Repo
from orchestrator.workspace.files import copy_file, remove_tree

_STATE = ("HEAD", "config", "packed-refs", "info/exclude", "objects/info/alternates")


class GitView:
    """The work is staged on top of the start, whatever git commands the agent ran."""

    def __init__(self, repo: Repo, root: Path, base: str, scratch: Path) -> None:
        self._git, self._draft = repo.git, scratch / "git-view"
        self._git_dir = repo.git_dir if root == repo.root else root / ".git"
        self._staged = (base, self._index_stamp())
        # The checkout's own git folder is the user's, and is put back when the run ends.
        self._state = {} if root == repo.root else self._read_state()

    def show(self, tree: str, index: Path | None) -> None:
        """`index` holds `tree`, if one is at hand."""
        for name, content in self._state.items():
            if _content(self._git_dir / name) != content:
                self._draft.write_bytes(content or b"")
                copy_file(self._draft, self._git_dir.parent, f".git/{name}")  # not through a link
                if content is None:
                    (self._git_dir / name).unlink()
        if self._staged != (tree, self._index_stamp()):
            if not index:
                remove_tree(index := self._draft)
                self._git.using(GIT_INDEX_FILE=index)("read-tree", tree)
            copy_file(index, self._git_dir, "index.ours")
            os.replace(self._git_dir / "index.ours", self._git_dir / "index")
            self._staged = (tree, self._index_stamp())

    def _read_state(self) -> dict[str, bytes | None]:
        head = os.fsdecode(_content(self._git_dir / "HEAD") or b"")
        names = [*_STATE, *re.findall(r"^ref: (.+)", head)]
        return {name: _content(self._git_dir / name) for name in names}

    def _index_stamp(self) -> tuple[int, int] | None:
        with suppress(OSError):
            about = os.stat(self._git_dir / "index")
            return about.st_ino, about.st_ctime_ns
        return None


def _content(path: Path) -> bytes | None:
    with suppress(OSError):
        return path.read_bytes()
    return None
