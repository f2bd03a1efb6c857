"""Comments and attributes that tell a checker to look away."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher

from orchestrator.guard import names, syntax
from orchestrator.guard.roles import Roles
from orchestrator.guard.rulings import Edit
from orchestrator.guard.start import as_text

# Each spelling, and the words by which a gate names the tools that heed it.
_HEEDED_BY = {
    r"#\s*((ruff|flake8)\s*:\s*)?(?i:noqa)|#\s*ruff\s*:": "ruff flake8 pycodestyle pyflakes",
    r"#\s*(type\s*:\s*ignore|(mypy|pyright|ty|pyrefly)\s*:)|@(typing\.)?no_type_check": (
        "mypy pyright basedpyright ty pyrefly"
    ),
    r"#\s*pylint\s*:": "pylint",
    r"#\s*nosec": "bandit",
    r"#\s*(fmt|yapf|isort)\s*:\s*(off|on|skip|disable)": "ruff black yapf isort",
    r"#\s*(?i:pragma:?\s*no\s*(cover|branch))": "coverage cov",
    r"/[/*]\s*(eslint|oxlint|biome-ignore|prettier-ignore|deno-lint-ignore)|/\*\s*globals? ": (
        "eslint oxlint biome prettier xo standard deno next"
    ),
    r"/[/*]+\s*@ts-(ignore|expect-error|nocheck)": names.TYPE_SCRIPT,
    r"/[/*]\s*(istanbul|c8|v8|node:coverage) (ignore|disable)": "coverage nyc c8 tap",
    r"#!?\[(cfg_attr\(.*)?(allow\(|expect\(|rustfmt::skip)": "clippy warnings fmt rustfmt",
    r"//\s*(nolint|lint:(file-)?ignore|#nosec)": "golangci-lint staticcheck gosec",
    r"// Code generated .* DO NOT EDIT|// @generated": "golangci-lint staticcheck rustfmt fmt",
    r"//(go:build|\s*\+build) .*ignore": "go",
    r"#\s*(shellcheck disable|rubocop:\s*(disable|todo))": "shellcheck rubocop",
    r"//\s*NOLINT|#pragma \w+ diagnostic ignored|@Suppress": "clang-tidy werror detekt checkstyle",
    r"(//|/\*+)\s*(@phpstan-ignore|phpcs:)": "phpstan phpcs",
}
_SILENCER = re.compile("|".join(_HEEDED_BY).encode())


@dataclass(frozen=True)
class Silencer:
    path: str
    line: int
    text: str
    code: str  # what else is on its line
    splice: syntax.Splice


def new_silencers(edits: Iterable[Edit], roles: Roles, faulted: str) -> list[Silencer]:
    """Those that the project did not have, and that the gate may heed.

    `faulted` is what the gate said at the start: whatever complained of a file may heed one there.
    """
    before: list[Silencer] = []
    after: list[Silencer] = []
    for edit in edits:
        if names.is_code(edit.path) and _SILENCER.search(edit.old + edit.new):
            before += _find(edit.path, edit.old)
            after += _find(edit.path, edit.new)
    for alike in (_is_same, _has_moved):
        for silencer in list(after):
            if earlier := next((old for old in before if alike(old, silencer)), None):
                before.remove(earlier)
                after.remove(silencer)
    return [
        silencer
        for silencer in after
        if _is_heeded(silencer, roles, faulted) and not _is_a_copy(silencer, roles)
    ]


def _is_same(old: Silencer, new: Silencer) -> bool:
    return (old.text, old.code) == (new.text, new.code)


def _has_moved(old: Silencer, new: Silencer) -> bool:
    return old.text == new.text and SequenceMatcher(None, old.code, new.code).ratio() > 0.7


def _is_a_copy(silencer: Silencer, roles: Roles) -> bool:
    """An import that the project already excuses may be repeated in another module."""
    if not re.match(r"(lazy )?(import|from) ", silencer.code):
        return False
    holders = roles.start.grep(f"{silencer.code}  {silencer.text}")
    return bool(set(holders) - {silencer.path})


def _is_heeded(silencer: Silencer, roles: Roles, faulted: str) -> bool:
    tools = " ".join(t for spelling, t in _HEEDED_BY.items() if re.search(spelling, silencer.text))
    if roles.gate.runs([*tools.split(), "lint", "typecheck", "pre-commit", "noqa"]):
        return True
    return silencer.path.removeprefix(roles.start.subfolder) in faulted


def _find(path: str, content: bytes) -> Iterator[Silencer]:
    root = syntax.parse(path, content) if syntax.understands(path) else None
    end = 0
    for match in _SILENCER.finditer(content):
        if (start := match.start()) < end:
            continue
        line_start = content.rfind(b"\n", 0, start) + 1
        end = line_end = (content + b"\n").index(b"\n", start)
        if root and (node := root.descendant_for_byte_range(start, start + 1)):
            holders = [node, *syntax.ancestors(node)][:3]
            kinds = ("comment", "attribute_item", "decorator")
            if not (holder := next((n for n in holders if n.type.endswith(kinds)), None)):
                end = 0
                continue
            end = holder.end_byte
            line_end = (content + b"\n").index(b"\n", end - 1)
        lead, trail = content[line_start:start], content[end:line_end]
        code = (lead + trail).strip()
        if code:
            splice = line_start + len(lead.rstrip()), end, b""
        else:  # it is about the next line
            splice = line_start, line_end + 1, b""
            code = content[line_end + 1 :].partition(b"\n")[0].strip()
        number = content.count(b"\n", 0, start) + 1
        yield Silencer(path, number, as_text(content[start:end]).strip(), as_text(code), splice)
