"""A CLI's file of hooks, of which only untilgreen's own entries are ever changed."""

import json
import os
import re
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from orchestrator.outcomes import CannotProceed
from orchestrator.settings_sources import MAX_FILE_BYTES
from orchestrator.text import read_user_file

Group = dict[str, Any]

_OURS = re.compile(r"\buntilgreen['\"]?\s+hook\s+(start|stop|pre-tool-use)(\s|$)")
_UNTOUCHED = "Nothing was changed. Correct the file, then run this again."


class SettingsFile:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._text = read_user_file(path, MAX_FILE_BYTES) if path.exists() else ""
        try:
            self._values = json.loads(self._text if self._text.strip() else "{}")
        except (ValueError, RecursionError) as error:
            raise CannotProceed(f"{path} is not valid JSON: {error}.", _UNTOUCHED) from None
        if not _is_well_formed(self._values):
            cause = f'{path} does not have the form {{"hooks": {{EVENT: [{{"hooks": [...]}}]}}}}.'
            raise CannotProceed(cause, _UNTOUCHED)

    def set_ours(self, ours: Mapping[str, Group]) -> bool:
        """Make these our only entries, by event; return whether the file changed."""
        before = self._values.get("hooks", {})
        hooks = {}
        for event in before | ours:
            old = before.get(event, [])
            new = [*_without_ours(old), *([ours[event]] if event in ours else [])]
            same = len(old) == len(new) and all(group in old for group in new)
            if new or same:
                hooks[event] = old if same else new
        if hooks == before:
            return False
        values = self._values | {"hooks": hooks}
        if not hooks:
            del values["hooks"]
        try:
            self._write(values)
        except OSError as error:
            cause = f"{self._path} cannot be written: {error.strerror}."
            raise CannotProceed(cause, "Check it and its folder.") from None
        return True

    def _write(self, values: dict[str, Any]) -> None:
        if not values and not self._path.is_symlink():
            self._path.unlink()
            with suppress(OSError):
                self._path.parent.rmdir()
            return
        indent = re.search(r"(?m)^[ \t]+", self._text)
        text = json.dumps(values, indent=indent[0] if indent else 2, ensure_ascii=False)
        file = self._path.resolve()
        file.parent.mkdir(exist_ok=True)
        draft = file.with_name(f"{file.name}.{os.getpid()}")
        draft.touch()
        newline = "\n"
        if file.exists():
            shutil.copymode(file, draft)
            newline = "\r\n" if b"\r\n" in file.read_bytes() else newline
        draft.write_text(f"{text}\n", "utf-8", "backslashreplace", newline)
        draft.replace(file)


def _is_well_formed(values: Any) -> bool:
    hooks = values.get("hooks", {}) if isinstance(values, dict) else None
    return isinstance(hooks, dict) and all(
        isinstance(groups, list)
        and all(isinstance(one, dict) and isinstance(one.get("hooks", []), list) for one in groups)
        for groups in hooks.values()
    )


def _without_ours(groups: list[Group]) -> list[Group]:
    kept = []
    for group in groups:
        hooks = group.get("hooks", [])
        theirs = [hook for hook in hooks if not _is_ours(hook)]
        if theirs == hooks:
            kept.append(group)
        elif theirs:
            kept.append(group | {"hooks": theirs})
    return kept


def _is_ours(hook: Any) -> bool:
    return isinstance(hook, dict) and bool(_OURS.search(str(hook.get("command"))))
