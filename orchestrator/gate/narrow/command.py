"""A shell line that starts one program, taken apart so that its arguments can be changed."""

import os
import re
import shlex
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

MAX_BYTES = 100_000  # Linux allows 128 KiB for one argument or variable, and the line is one

_WORD = r"""(?:'[^']*'|"(?:[^"\\`]|\\.)*"|\\.|[^\s'"\\|&;<>()`#])++"""
_SIMPLE = re.compile(rf"(?:{_WORD}[ \t]*)++")
_SET_UP = re.compile(rf"\s*(cd|export|source|\.) +({_WORD})(?: +{_WORD})* *&&")


@dataclass(frozen=True)
class Narrowed:
    run: str
    env: Mapping[str, str] = field(default_factory=dict)

    @property
    def fits(self) -> bool:
        texts = (self.run, *self.env.values())
        return all("\0" not in text and len(os.fsencode(text)) < MAX_BYTES for text in texts)


@dataclass(frozen=True)
class Command:
    """Words keep their quotes, so that variables and globs mean what they did."""

    set_up: str  # such as `cd web && `
    folder: Path  # where the program starts
    program: tuple[str, ...]  # with the variables and wrappers before it
    arguments: tuple[str, ...]

    @classmethod
    def parse(cls, line: str, folder: Path, program: str) -> Command | None:
        """None unless the line runs just one command, in which the regex `program` matches."""
        position = 0
        while step := _SET_UP.match(line, position):
            folder = folder / shlex.split(step[2])[0] if step[1] == "cd" else folder
            position = step.end()
        rest = line[position:].strip().removesuffix(" 2>&1")
        if not _SIMPLE.fullmatch(rest):
            return None
        words = tuple(re.findall(_WORD, rest))
        for count in range(1, len(words) + 1):
            if re.search(rf"(^|[ /])({program})$", " ".join(shlex.split(" ".join(words[:count])))):
                return cls(f"{line[:position]} ".lstrip(), folder, words[:count], words[count:])
        return None

    def has(self, *options: str) -> bool:
        return any(word.partition("=")[0] in options for word in self.arguments)

    def without(self, options: Collection[str]) -> Command:
        """Less these options and their values."""
        kept = (
            word
            for before, word in zip(("", *self.arguments), self.arguments, strict=False)
            if before not in options and word.partition("=")[0] not in options
        )
        return replace(self, arguments=tuple(kept))

    def without_paths(self, flags: Collection[str]) -> Command:
        """Less the words that cannot be an option's value; `flags` are known to take none."""
        kept: list[str] = []
        may_be_value = False
        for word in self.arguments:
            if word.startswith("-"):
                may_be_value = "=" not in word and word not in flags
            if word.startswith("-") or may_be_value:
                kept.append(word)
        return replace(self, arguments=tuple(kept))

    def adding(self, words: Iterable[str]) -> Narrowed:
        added = map(shlex.quote, words)
        return Narrowed(self.set_up + " ".join([*self.program, *self.arguments, *added]))
