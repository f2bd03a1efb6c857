"""The PreToolUse hook. It reads a list made at the start of the turn, and imports little."""

import os
import sys

from orchestrator.hooks.project import ALSO_NEW_FILES, CLI_SETTINGS, Project
from orchestrator.hooks.protocol import Event, Flags, Reply, refuse_call
from orchestrator.hooks.targets import targets
lazy from orchestrator.hooks.conversation import Conversation

_HOOKS_OWN = (*CLI_SETTINGS, *map(os.path.dirname, CLI_SETTINGS))
_REFUSAL = (
    "untilgreen: {} is protected, because it is part of the check on your work. Fix the code, "
    "never the check; new tests can go in a new file. If it has to change, stop and tell the "
    "user, who can edit it, or list it under `allow` in untilgreen.toml."
)


def answer(event: Event, project: Project, flags: Flags) -> Reply | None:
    try:
        listed = project.protected_list(flags).read_bytes()
    except FileNotFoundError:
        listed = Conversation(project, flags).list_protected()
    names = _folded(os.fsdecode(listed))
    for target in targets(event):
        for path in _spellings(target, str(project.root)):
            is_listed = any(f"\0{_folded(path)}{end}" in names for end in "\0/")
            is_ours = path.endswith(_HOOKS_OWN) or path.startswith(".git/untilgreen")
            may_match = f"\0{ALSO_NEW_FILES}\0" in names and not os.path.lexists(target)
            if is_listed or is_ours or (may_match and Conversation(project, flags).bars(path)):
                return refuse_call(_REFUSAL.format(path))
    return None


def _spellings(target: str, root: str) -> list[str]:
    """From the repo's root: the file itself, and where it leads if it is a link."""
    folder, name = os.path.split(target)
    both = {os.path.join(os.path.realpath(folder), name), os.path.realpath(target)}
    inside = f"{root.rstrip('/')}/"
    return sorted(path.removeprefix(inside) for path in both if path.startswith(inside))


def _folded(text: str) -> str:
    return text.lower() if sys.platform == "darwin" else text
