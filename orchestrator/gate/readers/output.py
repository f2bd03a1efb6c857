"""A log of any size as blocks of clean lines, in constant memory."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

BLOCK = 1 << 18
LONGEST_LINE = 4000
CONTEXT = 6000  # how far a reader can look behind and beyond a line
UNFINISHED = "\n\0\n"  # follows a last line that has no line end

ESCAPE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\a\x1b\n]*(?:\a|\x1b\\)?|\(B|[0-Z])?")
LONG_LINE = re.compile(rf"(\n.{{{LONGEST_LINE}}}).+")
# What a wrapper says near the start, and what it then puts before each line.
WRAPPERS = (
    (r": cache (?:miss|bypass|hit)", r"\n[\w@/.-]+(?::[\w-]+)+: ?"),  # turbo
    (r"\n[\w@/.-]+ [\w:-]+\$ ", r"\n[\w@/.-]+ [\w:-]+: ?"),  # pnpm
    (r"\nAttaching to |\n[\w.-]+[-_]\d+ +\| ", r"\n[\w.-]+ +\| ?"),  # docker compose
    (r"\n\[0\] ", r"\n\[\d\] ?"),  # concurrently
)


class Block(NamedTuple):
    """`text[start:end]` is new, and the rest is context. Each line comes after its newline."""

    text: str
    start: int
    end: int
    offset: int  # of `text` in the whole


def pieces_of(path: Path) -> Iterator[str]:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        while piece := file.read(BLOCK):
            yield piece


class Output:
    def __init__(self, log: Path) -> None:
        self._log = log
        self._whole = list(self._blocks()) if log.stat().st_size <= BLOCK else None

    def __iter__(self) -> Iterator[Block]:
        return self._blocks() if self._whole is None else iter(self._whole)

    def _blocks(self) -> Iterator[Block]:
        before = body = ""
        position = 0
        for piece in self._clean():
            if len(body) < CONTEXT or len(piece) < CONTEXT:
                body += piece
                if len(body) < 2 * BLOCK:
                    continue
                piece = ""
            yield _block(before, body, piece[:CONTEXT], position)
            position += len(body)
            before, body = body[-CONTEXT:], piece
        yield _block(before, body, "", position)

    def _clean(self) -> Iterator[str]:
        prefixes = None
        for piece in self._whole_lines():
            if "\x1b" in piece:
                piece = ESCAPE.sub("", piece)
            if prefixes is None:
                start = piece[: 4 * CONTEXT]
                prefixes = [prefix for sign, prefix in WRAPPERS if re.search(sign, start)]
            for prefix in prefixes:
                piece = re.sub(prefix, "\n", piece)
            yield LONG_LINE.sub(r"\1", piece)

    def _whole_lines(self) -> Iterator[str]:
        rest = "\n"
        for piece in pieces_of(self._log):
            lines, newline, last = (rest + piece).rpartition("\n")
            yield lines
            rest = newline + last[: 2 * LONGEST_LINE]
        yield rest if rest == "\n" else rest + UNFINISHED


def _block(before: str, body: str, after: str, position: int) -> Block:
    start = len(before)
    return Block(before + body + after, start, start + len(body), position - start)
