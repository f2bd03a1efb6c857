"""Tells which files changed, by the inode change time, which no program can set back."""

import os
import stat
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

Listing = dict[str, int]  # the name of each file in a folder, with its signature
_CLOCK_TICK = 0.01


@dataclass
class Difference:
    added: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    new_folders: list[str] = field(default_factory=list)  # each ends in "/"


class Watcher:
    def __init__(self, root: Path) -> None:
        self._root = f"{root}/"
        self._folders: dict[str, Listing] = {}
        self.look()

    def files(self) -> Iterable[str]:
        for folder, listing in self._folders.items():
            yield from (folder + name for name in listing)

    def has(self, path: str) -> bool:
        folder, slash, name = path.rpartition("/")
        return name in self._folders.get(folder + slash, ())

    def look(self) -> Difference:
        """What changed since the last look."""
        before, self._folders = self._folders, {}
        found = Difference()
        pending = [""]
        while pending:
            folder = pending.pop()
            listing, inner = self._list(folder)
            self._folders[folder] = listing
            pending += [folder + name for name in inner]
            if folder not in before:
                found.new_folders.append(folder)
            if (old := before.pop(folder, {})) != listing:
                _compare(folder, old, listing, found)
        for folder, old in before.items():
            _compare(folder, old, {}, found)
        return found

    def accept(self, paths: Iterable[str]) -> None:
        """Take note of our own writes to `paths`, without a look at the whole tree."""
        folders = {path[: end + 1] for path in paths for end in (-1, *_slashes(path))}
        for folder in folders:
            self._folders[folder] = self._list(folder)[0]
            if not os.path.isdir(self._root + folder):
                del self._folders[folder]
        if folders:
            time.sleep(_CLOCK_TICK)  # so that the next write gets a later change time

    def _list(self, folder: str) -> tuple[Listing, list[str]]:
        listing: Listing = {}
        inner = []
        try:
            handle = os.open(
                (self._root + folder)[:-1], os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW
            )
        except OSError:
            return {}, []
        for name in os.listdir(handle):
            if name == ".git" and not folder:
                continue
            try:
                about = os.lstat(name, dir_fd=handle)
            except OSError:
                continue
            if stat.S_ISDIR(about.st_mode):
                inner.append(f"{name}/")
            else:
                listing[name] = hash((about.st_ctime_ns, about.st_size, about.st_ino))
        os.close(handle)
        return listing, inner


def _slashes(path: str) -> list[int]:
    return [position for position, character in enumerate(path) if character == "/"]


def _compare(folder: str, old: Listing, new: Listing, found: Difference) -> None:
    for name, signature in new.items():
        if name not in old:
            found.added.append(folder + name)
        elif old[name] != signature:
            found.changed.append(folder + name)
    found.removed += [folder + name for name in old if name not in new]
