"""Tells which files changed, by the inode change time, which no program can set back."""

import os
import stat
import time
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from orchestrator.workspace.hints import Hints

Listing = dict[str, int]  # the name of each file in a folder, with its signature
_CLOCK_TICK = 0.01
_MAX_SINGLE_LOOKS = 2000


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
        self._hints = Hints()
        self._scan("", Difference())

    def files(self) -> Iterable[str]:
        for folder, listing in self._folders.items():
            yield from (folder + name for name in listing)

    def has(self, path: str) -> bool:
        folder, slash, name = path.rpartition("/")
        return name in self._folders.get(folder + slash, ())

    def look(self) -> Difference:
        """What changed since the last look."""
        paths = self._hints.take()
        # A write changes all of a file's names, and only one is hinted at. Cargo makes such links.
        if paths and any(map(self._has_other_names, paths)):
            self._hints.give_up()
            paths = None
        return self._look_at(paths)

    def missed_something(self) -> bool:
        """Whether the looks so far were incomplete. If so, the next one makes up for it."""
        if not self._hints.available:
            return False
        known = dict(self._folders)
        self._scan("", Difference())
        if missed := known != self._folders:
            self._folders = known
            self._hints.give_up()
        return missed

    def accept(self, paths: Iterable[str]) -> None:
        """Take note of our own writes to `paths`, without a look at the whole tree."""
        if written := {path[:end] for path in paths for end in (*_slashes(path), len(path))}:
            self._look_at([path for path in written if not self._is_known_folder(path)])
            time.sleep(_CLOCK_TICK)  # so that the next write gets a later change time

    def _has_other_names(self, path: str) -> bool:
        with suppress(OSError):
            about = os.lstat(self._root + path)
            return stat.S_ISREG(about.st_mode) and about.st_nlink > 1
        return False

    def _is_known_folder(self, path: str) -> bool:
        place = self._root + path
        return f"{path}/" in self._folders and os.path.isdir(place) and not os.path.islink(place)

    def _look_at(self, paths: Collection[str] | None) -> Difference:
        found = Difference()
        if paths is None or len(paths) > _MAX_SINGLE_LOOKS:
            self._scan("", found)
            return found
        for path in sorted(paths):  # a folder comes before what it holds
            parent, slash, name = path.rpartition("/")
            if name and path != ".git" and parent + slash in self._folders:
                self._update(parent + slash, name, found)
        return found

    def _update(self, folder: str, name: str, found: Difference) -> None:
        listing, inner, new = self._folders[folder], f"{folder}{name}/", {}
        is_folder = False
        with suppress(OSError):
            about = os.lstat(self._root + folder + name)
            if not (is_folder := stat.S_ISDIR(about.st_mode)):
                new[name] = _signature(about)
        _compare(folder, {name: listing.pop(name)} if name in listing else {}, new, found)
        listing |= new
        if is_folder or inner in self._folders:
            self._scan(inner, found)

    def _scan(self, top: str, found: Difference) -> None:
        known = list(self._folders) if top in self._folders else []
        before = {name: self._folders.pop(name) for name in known if name.startswith(top)}
        pending = [top]
        while pending:
            if not (listed := self._list(folder := pending.pop())):
                continue
            self._folders[folder], inner = listed
            pending += [folder + name for name in inner]
            if folder not in before:
                found.new_folders.append(folder)
            if (old := before.pop(folder, {})) != self._folders[folder]:
                _compare(folder, old, self._folders[folder], found)
        for folder, old in before.items():
            _compare(folder, old, {}, found)

    def _list(self, folder: str) -> tuple[Listing, list[str]] | None:
        place = (self._root + folder)[:-1]
        try:
            handle = os.open(place, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
        except OSError:
            return None
        self._hints.follow(place, folder)
        listing: Listing = {}
        inner = []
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
                listing[name] = _signature(about)
        os.close(handle)
        return listing, inner


def _signature(about: os.stat_result) -> int:
    return hash((about.st_ctime_ns, about.st_size, about.st_ino))


def _slashes(path: str) -> list[int]:
    return [position for position, character in enumerate(path) if character == "/"]


def _compare(folder: str, old: Listing, new: Listing, found: Difference) -> None:
    for name, signature in new.items():
        if name not in old:
            found.added.append(folder + name)
        elif old[name] != signature:
            found.changed.append(folder + name)
    found.removed += [folder + name for name in old if name not in new]
