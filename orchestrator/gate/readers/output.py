"""A log of any size as blocks of clean lines, in constant memory."""

import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from orchestrator.gate.readers.wrappers import label_in, margin_in, untangled

BLOCK = 1 << 18
LONGEST_LINE = 4000
CONTEXT = 6000  # how far a reader can look behind and beyond a line
UNFINISHED = "\n\0\n"  # follows a last line that has no line end

ESCAPE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\a\x1b\n]*(?:\a|\x1b\\)?|\(B|[0-Z])?")
LONG_LINE = re.compile(rf"(\n.{{{LONGEST_LINE}}}).+")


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
    def __init__(self, log: Path, margin: str = "") -> None:
        self._log, self._margin = log, margin
        self._whole = list(self._blocks()) if log.stat().st_size <= BLOCK else None

    def __iter__(self) -> Iterator[Block]:
        return self._blocks() if self._whole is None else iter(self._whole)

    def without_margin(self) -> Output | None:
        margin = margin_in(next(iter(self)).text)
        return Output(self._log, margin) if margin else None

    def _blocks(self) -> Iterator[Block]:
        before = body = ""
        position = 0
        for piece in self._untangled():
            if len(body) < CONTEXT or len(piece) < CONTEXT:
                body += piece
                if len(body) < 2 * BLOCK:
                    continue
                piece = ""
            yield _block(before, body, piece[:CONTEXT], position)
            position += len(body)
            before, body = body[-CONTEXT:], piece
        yield _block(before, body, "", position)

    def _untangled(self) -> Iterator[str]:
        pieces = self._clean()
        first = next(pieces)
        whole = chain([first], pieces)
        label = label_in(first[: 4 * CONTEXT])
        return untangled(whole, label, BLOCK) if label else whole

    def _clean(self) -> Iterator[str]:
        for piece in self._whole_lines():
            if "\x1b" in piece:
                piece = ESCAPE.sub("", piece)
            if self._margin:
                piece = re.sub(rf"\n{self._margin}", "\n", piece)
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
