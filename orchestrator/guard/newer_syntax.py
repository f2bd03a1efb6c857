"""Syntax that is newer than the grammars, respelled as older syntax of the same length."""

import re
from collections.abc import Callable

Respell = Callable[[re.Match[bytes]], bytes]


def _blank(match: re.Match[bytes]) -> bytes:
    return match[1] + re.sub(rb"[^\r\n]", b" ", match[2])


def _as_signs(match: re.Match[bytes]) -> bytes:
    return match[1] + b"-" * len(match[2])


_BRACKETS = rb"(?:[^][(){}]|[\[({](?:[^][(){}]|[\[({][^][(){}]*[])}])*[])}])"
_PYTHON: dict[bytes, Respell] = {
    # The keyword moves left, since blanks in place of `lazy` would be an indent.
    rb"(?m)^([ \t]*)(lazy +)(import|from)\b": lambda m: m[1] + m[3] + b" " * len(m[2]),
    rb"([\[({]\s*)(\*\*?)(?=(?:(?!,)%s)+?\sfor\s)" % _BRACKETS: _as_signs,
    rb"(?m)^([ \t]*(?:class|type|(?:async )?def) \w+)(\[%s*\])" % _BRACKETS: _blank,
    rb"(\bcase )(\+)": _as_signs,
}
_SCRIPT: dict[bytes, Respell] = {
    rb"(\bimport )(defer|source)(?= +(?!from )[\w*])": _blank,
    rb"(\bimport)(\.(?:defer|source))(?=\()": _blank,
    rb"(\bexport )(type)(?= \*)": _blank,
    rb"""(\bfrom *["'][^"'\n]*["'] *)(with *\{[^}]*\})""": _blank,
    rb"(\bfor (?:await )?\()((?:await )?using)(?= \w+ of )": _blank,
    rb"([\s;{])(accessor)(?= +[#\w])": _blank,
    rb"([<,] *)(in out|in|out)(?= [A-Z])": _blank,
    rb"""(<|[:=] *|typeof )(import\(["'][^"'\n]*["']\))(?=\.[A-Z]|>)""": (
        lambda m: m[1] + b"_" * len(m[2])
    ),
}
_RULES: dict[str, dict[bytes, Respell]] = {
    "python": _PYTHON,
    "javascript": _SCRIPT,
    "typescript": _SCRIPT,
    "rust": {rb"(\s)(safe)(?= (?:fn|static) )": _blank},
    "go": {
        rb"(?<![\w.])()(new)(?=\()": lambda _: b"New",  # it takes any expression now
        rb"(?m)^(func \([^)\n]*\) \w+)(\[%s*\])" % _BRACKETS: _blank,
    },
}


def respelled(grammar: str, content: bytes) -> bytes:
    for pattern, respell in _RULES[grammar].items():
        content = re.sub(pattern, respell, content)
    return content
