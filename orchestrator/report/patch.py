"""The difference between two trees, cut to a size that a page can show."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from orchestrator.git import Git

MAX_FILES = 300
MAX_LINE_LENGTH = 400
_MIN_LINES_OF_A_FILE = 40
_HUNK = re.compile(r"\n@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@")
_HUNK_CONTEXT = re.compile(rf"({_HUNK.pattern}).*")
_KINDS = {"+": "added", "-": "removed", " ": "same"}
_NOTES = {"new file": "new", "deleted file": "deleted", "Binary": "binary", "new mode": "new mode"}

Mask = Callable[[str], str]


class Line(NamedTuple):
    kind: str  # "added", "removed", "same", "hunk" or "note"
    number: int | None  # in the new file; for a removed line, in the old one
    text: str


@dataclass(frozen=True)
class FileDiff:
    path: str
    note: str  # such as "new" or "was old.py"
    added: int
    removed: int
    lines: list[Line]
    left_out: int


@dataclass(frozen=True)
class Diff:
    files: list[FileDiff]
    file_count: int  # those left out included
    added: int
    removed: int

    @property
    def is_cut(self) -> bool:
        return self.file_count > len(self.files) or any(file.left_out for file in self.files)


def patch_text(git: Git, old: str, new: str) -> str:
    options = ("-r", "-p", "-M")
    patch = git.raw("-c", "core.quotePath=false", "diff-tree", *options, old, new)
    return without_hunk_context(patch.decode(errors="replace"))


def without_hunk_context(patch: str) -> str:
    """Git repeats a line of the file after `@@`, cut short, which would slip past the masking."""
    return _HUNK_CONTEXT.sub(r"\1", patch)


def parse(patch: str, max_lines: int) -> Diff:
    """Short files are served first, so that a lockfile cannot crowd the source out."""
    parts = f"\n{patch}".removesuffix("\n").split("\ndiff --git ")[1:]
    heads = [part.partition("\n@@")[0] for part in parts]
    bodies = [part[len(head) :] for head, part in zip(heads, parts, strict=True)]
    shown = range(min(len(parts), MAX_FILES, max(1, max_lines // 4)))
    files, room = {}, max_lines
    for done, index in enumerate(sorted(shown, key=lambda index: len(bodies[index]))):
        share = min(room, max(_MIN_LINES_OF_A_FILE, room // (len(shown) - done)))
        files[index] = _file(heads[index], bodies[index], share)
        room -= len(files[index].lines)
    added, removed = (sum(body.count(mark) for body in bodies) for mark in ("\n+", "\n-"))
    return Diff([files[index] for index in shown], len(parts), added, removed)


def _file(head: str, body: str, max_lines: int) -> FileDiff:
    both_paths = head.partition("\n")[0]
    path = both_paths[: len(both_paths) // 2].replace("a/", "", 1)
    notes = [note for start, note in _NOTES.items() if f"\n{start}" in head]
    if renamed := re.search(r"\nrename from (.*)\nrename to (.*)", head):
        path = renamed[2]
        notes.append(f"was {renamed[1]}")
    lines = list(_numbered(body.split("\n", max_lines + 1)[1 : max_lines + 1]))
    added, removed, left_out = body.count("\n+"), body.count("\n-"), body.count("\n") - len(lines)
    return FileDiff(path, ", ".join(notes), added, removed, lines, left_out)


def _numbered(rows: list[str]) -> Iterator[Line]:
    old = new = 0
    for row in rows:
        if row.startswith("@") and (hunk := _HUNK.match(f"\n{row}")):
            old, new = int(hunk[1]), int(hunk[2])
            yield Line("hunk", None, row)
        elif kind := _KINDS.get(row[:1] or " "):
            yield Line(kind, old if kind == "removed" else new, _visible(row))
            old, new = old + (kind != "added"), new + (kind != "removed")
        else:
            yield Line("note", None, row)


def _visible(row: str) -> str:
    """A reviewer must see the characters that could hide or reorder code."""
    text = row.removesuffix("\r")
    if len(text) > MAX_LINE_LENGTH:
        text = f"{text[:MAX_LINE_LENGTH]}… ({len(text) - 1:,} characters)"
    if text.isprintable():
        return text
    return "".join(one if one.isprintable() or one == "\t" else ascii(one)[1:-1] for one in text)
