"""The shell scripts and the Makefile that a gate's commands name."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

_MAX_SCRIPT_BYTES = 200_000


def scripts_of(commands: Iterable[str], folder: Path) -> dict[str, str]:
    words = {word for command in commands for word in re.findall(r"[\w./-]+", command)}
    names = {word for word in words if word.endswith(".sh")} | (
        {"Makefile"} if "make" in words else set()
    )
    found = {}
    for name in sorted(names):
        with suppress(OSError), (folder / name).open(errors="replace") as file:
            found[name] = file.read(_MAX_SCRIPT_BYTES)
    return found
