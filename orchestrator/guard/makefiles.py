"""Which parts of a Makefile a gate depends on."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

_RULE = re.compile(r"([^\s:=#][^:=#]*?)\s*::?(?![:=])(.*)", re.DOTALL)
_VARIABLE = re.compile(r"([\w-]+)\s*[:+?!]*=(.*)", re.DOTALL)
_STEERS_MAKE = re.compile(r"SHELL|MAKE\w*|PATH")
_BUILD_FILE = re.compile(r"[\w./-]+\.(c|cc|cpp|h|hpp|o)\b|(?<!\S)-(l\w+|pthread)")


@dataclass(frozen=True)
class Block:
    """A rule with its recipe, a variable, or a directive, which has no name."""

    names: tuple[str, ...]
    text: str
    needs: tuple[str, ...] = ()
    is_rule: bool = False


def blocks_of(makefile: str) -> list[Block]:
    lines = makefile.replace("\\\n", " ").splitlines()
    code = "\n".join(line for line in lines if line.strip() and not line.startswith("#"))
    blocks = []
    for text in re.split(r"\n(?!\t)", code):
        used = re.findall(r"\$[({]([\w-]+)", text)
        if variable := _VARIABLE.match(text):
            names = () if _STEERS_MAKE.fullmatch(variable[1]) else (variable[1],)
            blocks.append(Block(names, text, tuple(used)))
        elif (rule := _RULE.match(text)) and (rule[1] == ".PHONY" or not rule[1].isupper()):
            calls = re.findall(r"(?:\$[({]MAKE[)}]|\bmake)(.*)", text)
            needs = " ".join([rule[2].partition("\n")[0], *calls]).split()
            blocks.append(Block(tuple(rule[1].split()), text, (*needs, *used), is_rule=True))
        elif text:
            blocks.append(Block((), text, tuple(used)))
    return blocks


def reached(makefile: str, goals: Iterable[str]) -> list[Block]:
    """The blocks that `make GOALS` uses, in the file's order."""
    blocks = [block for block in blocks_of(makefile) if block.names != (".PHONY",)]
    targets = [name for block in blocks if block.is_rule for name in block.names]
    wanted = set(goals) & set(targets) or set(targets[:1])
    while True:
        found = [block for block in blocks if not block.names or wanted & set(block.names)]
        needed = {name for block in found for name in block.needs}
        if needed <= wanted:
            return found
        wanted |= needed


def same_check(old: str, new: str, goals: Iterable[str]) -> bool:
    """Whether the goals still run the same commands. More to compile or link is no change."""
    before, after = reached(old, goals), reached(new, goals)
    known = {found[0] for found in _BUILD_FILE.finditer(old)}

    def words(block: Block) -> list[str]:
        return [w for w in block.text.split() if w in known or not _BUILD_FILE.fullmatch(w)]

    return list(map(words, before)) == list(map(words, after))
