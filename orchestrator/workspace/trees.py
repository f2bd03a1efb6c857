"""Reads and makes git trees and commits in the user's repo, without touching any checkout."""

import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, lru_cache
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

from orchestrator.git import Git, nul_joined

FILE, SYMLINK, SUBMODULE = "100644", "120000", "160000"
_OWN_IDENTITY = {"NAME": "untilgreen", "EMAIL": "untilgreen@localhost"}


class Entry(NamedTuple):
    mode: str
    oid: str


@dataclass(frozen=True)
class Change:
    """One path that differs between two trees. A rename is a deletion and an addition."""

    path: str
    old: Entry | None
    new: Entry | None


class Trees:
    """Wherever a tree is asked for, a commit id serves too. Paths start at the repo's root."""

    def __init__(self, git: Git) -> None:
        self.git = git
        # `diff-tree` would read the whole index first, and has no use for it.
        self.without_index = git.using(GIT_INDEX_FILE="")
        self.files = lru_cache(maxsize=2)(self._files)
        self.changes = lru_cache(maxsize=8)(self._changes)

    def _files(self, tree: str) -> Mapping[str, Entry]:
        rows = (row.split("\t", 1) for row in self.git.fields("ls-tree", "-r", "-z", tree))
        return {path: Entry(*about.split(" ")[::2]) for about, path in rows}

    def _changes(self, old: str, new: str) -> tuple[Change, ...]:
        if old == new:
            return ()
        fields = self.without_index.fields("diff-tree", "-r", "-z", "--no-renames", old, new)
        changes = []
        for about, path in zip(fields[::2], fields[1::2], strict=True):
            old_mode, new_mode, old_oid, new_oid, status = about[1:].split(" ")
            before = None if status == "A" else Entry(old_mode, old_oid)
            after = None if status == "D" else Entry(new_mode, new_oid)
            changes.append(Change(path, before, after))
        return tuple(changes)

    def read(self, entries: Iterable[Entry | None]) -> list[bytes]:
        """The contents of many files in one call; empty for None and for a submodule."""
        oids = [entry.oid if entry and entry.mode != SUBMODULE else None for entry in entries]
        wanted = "".join(f"{oid}\n" for oid in oids if oid).encode()
        stream = BytesIO(self.git.raw("cat-file", "--batch", stdin=wanted) if wanted else b"")
        return [
            stream.read(int(stream.readline().split()[2]) + 1)[:-1] if oid else b"" for oid in oids
        ]

    def patch(self, old: str, new: str, *options: str) -> bytes:
        return self.git.raw("diff-tree", "-r", "-p", "-M", *options, old, new)

    @contextmanager
    def index(self, tree: str | None = None) -> Iterator[Git]:
        """Git with a throwaway index that holds `tree`."""
        with tempfile.TemporaryDirectory(prefix="untilgreen-") as folder:
            git = self.git.using(GIT_INDEX_FILE=Path(folder, "index"))
            if tree:
                git("read-tree", tree)
            yield git

    def edit(self, tree: str, edits: Mapping[str, Entry | bytes | None]) -> str:
        """`tree` with each path set to an existing entry or to new content, or removed."""
        if not edits:
            return tree
        rows = []
        for path, edit in sorted(edits.items(), key=lambda item: item[1] is not None):
            if isinstance(edit, bytes):
                mode = self.files(tree).get(path, Entry(FILE, "")).mode
                edit = Entry(mode, self.git("hash-object", "-w", "--stdin", stdin=edit))
            mode, oid = edit or ("0", "0" * len(tree))
            rows.append(f"{mode} {oid}\t{path}")
        with self.index(tree) as git:
            git("update-index", "-z", "--index-info", stdin=nul_joined(rows))
            return git("write-tree")

    def tree_of(self, commit: str) -> str:
        return self.git("rev-parse", f"{commit}^{{tree}}")

    def commit(self, tree: str, message: str, *parents: str) -> str:
        lineage = [word for parent in parents for word in ("-p", parent)]
        text = message.replace("\0", "").encode(errors="replace") + b"\n"
        return self.as_author("commit-tree", "--no-gpg-sign", *lineage, tree, stdin=text)

    @cached_property
    def as_author(self) -> Git:
        """Git with the user's identity, or with untilgreen's where they have none."""
        identity: dict[str, str] = {}
        for role in ("AUTHOR", "COMMITTER"):
            ask = ("-c", "user.useConfigOnly=true", "var", f"GIT_{role}_IDENT")
            if not self.git(*ask, ok=(0, 128)):
                identity |= {f"GIT_{role}_{part}": _OWN_IDENTITY[part] for part in _OWN_IDENTITY}
        return self.git.using(**identity)
