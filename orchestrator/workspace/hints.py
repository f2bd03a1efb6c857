"""Asks Linux which paths were written, which spares a look at all the others."""

import errno
import sys
from contextlib import suppress

if sys.platform == "linux":
    from inotify_simple import INotify, flags

    _WRITES = (
        flags.MODIFY | flags.ATTRIB | flags.CLOSE_WRITE | flags.CREATE | flags.DELETE
        | flags.MOVED_FROM | flags.MOVED_TO | flags.MOVE_SELF | flags.DELETE_SELF
    )  # fmt: skip
_MAX_EVENTS = 5000  # past this, a look at everything is as quick


class Hints:
    """They miss a write through a hard link from elsewhere, so no green may rest on them."""

    def __init__(self) -> None:
        self._folders: dict[int, str] = {}
        self._inotify: INotify | None = None
        if sys.platform == "linux":
            with suppress(OSError):
                self._inotify = INotify()

    @property
    def available(self) -> bool:
        return self._inotify is not None

    def follow(self, place: str, folder: str) -> None:
        try:
            if self._inotify:
                self._folders[self._inotify.add_watch(place, _WRITES)] = folder
        except OSError as error:
            if error.errno != errno.ENOENT:  # such as the user's limit on watches
                self.give_up()

    def take(self) -> set[str] | None:
        """The paths since the last call; None if anything may have changed."""
        if not self._inotify or len(events := self._inotify.read(timeout=0)) > _MAX_EVENTS:
            return None
        named = [(self._folders.get(event.wd, ""), event.name) for event in events]
        if ("", "") in named:  # the root itself, or an overflow of the queue
            return None
        return {folder + name for folder, name in named if name}

    def give_up(self) -> None:
        if self._inotify:
            self._inotify.close()
        self._inotify = None
