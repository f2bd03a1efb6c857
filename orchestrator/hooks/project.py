"""Which project an event belongs to, and where its conversation's state is. Starts no git."""

import os
import re
import zlib
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from orchestrator.hooks.protocol import Event, Flags

HOOK_FILES = {"claude": ".claude/settings.json", "codex": ".codex/hooks.json"}
# In the list of protected files, when the user's own globs may cover files that do not exist.
ALSO_NEW_FILES = "*"
# Each can switch the hooks off. The CLIs write them too, so a change there is not the agent's work.
CLI_SETTINGS = (*HOOK_FILES.values(), ".claude/settings.local.json")


class Project(NamedTuple):
    root: Path
    folder: Path  # where the gate runs
    state: Path  # this conversation's own folder

    def protected_list(self, flags: Flags) -> Path:
        """Exists while a turn is open. Each path in it stands between two NULs."""
        return self.state / f"protected-{_digest(repr(flags))}"


def find_project(event: Event) -> Project | None:
    """The agent may have changed folder, even into a submodule or out of the repo."""
    launched_in = os.environ.get("CLAUDE_PROJECT_DIR")
    anchors = [Path(os.path.realpath(one)) for one in (event.cwd, launched_in) if one]
    above = [folder for anchor in anchors for folder in (anchor, *anchor.parents)]
    installed = [folder for folder in above if _has_hooks(folder)]
    wired_by_hand = [
        folder
        for folder in above
        if folder in anchors[1:] or _holds(folder, "untilgreen.toml") or _holds(folder, ".git")
    ]
    for folder in installed + wired_by_hand:
        if root := next((one for one in (folder, *folder.parents) if _holds(one, ".git")), None):
            session = re.sub(r"[^A-Za-z0-9-]", "", event.session)[:60]
            name = f"{session}-{_digest(f'{event.session} {folder}')}"
            return Project(root, folder, _git_dir(root) / "untilgreen/hooks" / name)
    return None


def _holds(folder: Path, name: str) -> bool:
    return os.path.exists(folder / name)


def _has_hooks(folder: Path) -> bool:
    for name in CLI_SETTINGS:
        with suppress(OSError):
            if b"untilgreen" in (folder / name).read_bytes():
                return folder != Path.home().resolve()  # those are the settings of every project
    return False


def _git_dir(root: Path) -> Path:
    entry = root / ".git"
    if entry.is_dir():
        return entry
    return root / os.fsdecode(entry.read_bytes()).removeprefix("gitdir: ").rstrip("\r\n")


def _digest(text: str) -> str:
    return f"{zlib.crc32(text.encode(errors='replace')):08x}"
