"""Markdown code blocks as models write them: glued to prose, nested, or never closed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

_OPENING = re.compile(r"(?P<lead>[ \t]*+|[^`]*[:.!] ?)(?P<fence>`{3,}+|~{3,}+) *+(?P<info>[^`]*+)")
_CLOSING = re.compile(r"(?P<lead>[ \t]*+|[^`]*[^`\s\"'#/*])(?P<fence>`{3,}+|~{3,}+)[ \t]*+")


@dataclass(frozen=True)
class Block:
    first: int  # the line of the opening fence
    last: int  # that of the closing one, or past the end
    info: str  # what follows the opening fence
    caption: str  # the prose just above it
    code: str


def blocks_in(lines: Sequence[str]) -> list[Block]:
    blocks: list[Block] = []
    at, caption = 0, ""
    while at < len(lines):
        if opening := _OPENING.fullmatch(lines[at]):
            blocks.append(_block(lines, at, opening, opening["lead"].strip() or caption))
            at, caption = blocks[-1].last, ""
        else:
            caption = lines[at].strip() or caption
        at += 1
    return blocks


def _block(lines: Sequence[str], first: int, opening: re.Match[str], caption: str) -> Block:
    margin, depth, body = _margin(lines[first]), 0, []
    last = len(lines)
    for at in range(first + 1, len(lines)):
        line = lines[at]
        closing, inner = _CLOSING.fullmatch(line), _OPENING.fullmatch(line)
        if closing and closing["fence"].startswith(opening["fence"]):
            # One that stands further in belongs to the code, as in a docstring.
            if _margin(line) < margin + 4 or closing["lead"].strip():
                if not depth:
                    body.append(closing["lead"])
                    last = at
                    break
                depth -= 1
        elif inner and inner["fence"] == opening["fence"] and not inner["lead"].strip():
            depth += _margin(line) < margin + 4
        body.append(line)
    code = "\n".join(line[min(margin, _margin(line)) :] for line in body)
    return Block(first, last, opening["info"].strip(), caption, code)


def _margin(line: str) -> int:
    return len(line) - len(line.lstrip(" "))
