"""Chooses the files that Aider is shown. It has no tools, so it cannot look for them itself."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from pathspec import GitIgnoreSpec

from adapters import launch
from adapters.base import Request

_MOST_FILES = 60
_MOST_EDITABLE_BYTES = 200_000
_MOST_READ_ONLY_BYTES = 60_000
_NOT_SOURCE = re.compile(r"\..*|node_modules|__pycache__|.*\.lock|.*-lock\.(json|yaml)")


def choose(request: Request) -> tuple[list[Path], list[Path]]:
    """The files to edit and those to read. What the prompt or its tests name comes first."""
    root, prompt = request.root, launch.read_prompt(request)
    secret, words = set(request.unreadable), launch.words_of(prompt)
    tests = [f for f in request.protected if f not in secret and launch.is_named(f, words)]
    read_only = _fitting(root, tests, _MOST_READ_ONLY_BYTES)
    context = prompt + "".join(file.read_text(errors="replace") for file in read_only)
    sources = set(_project_files(root)) - set(request.protected) - secret
    ranked = launch.by_relevance(sorted(sources), context)
    return _fitting(root, ranked, _MOST_EDITABLE_BYTES), read_only


def _project_files(root: Path) -> Iterator[str]:
    rules = root / ".gitignore"
    lines = rules.read_text(errors="replace").splitlines() if rules.is_file() else []
    ignored = GitIgnoreSpec.from_lines(lines)

    def kept(folder: str, name: str, end: str = "") -> bool:
        path = os.path.relpath(os.path.join(folder, name), root) + end
        return not _NOT_SOURCE.fullmatch(name) and not ignored.match_file(path)

    for folder, folders, files in os.walk(root):
        if "pyvenv.cfg" in files:
            folders.clear()
            continue
        folders[:] = [name for name in folders if kept(folder, name, "/")]
        for name in files:
            if kept(folder, name):
                yield os.path.relpath(os.path.join(folder, name), root)


def _fitting(root: Path, names: list[str], room: int) -> list[Path]:
    chosen: list[Path] = []
    for file in (root / name for name in names):
        if len(chosen) == _MOST_FILES:
            break
        if file.is_symlink() or not file.is_file():
            continue
        if (size := file.stat().st_size) <= room and b"\0" not in file.read_bytes():
            chosen.append(file)
            room -= size
    return chosen
