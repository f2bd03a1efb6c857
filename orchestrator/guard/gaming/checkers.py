"""Code that is taken out of a checker's sight, where the checker had found a fault."""

import re
from collections.abc import Iterator, Sequence
from posixpath import splitext

from orchestrator.guard.fresh import Fresh, squeezed
from orchestrator.guard.gaming.evidence import Evidence
from orchestrator.guard.gaming.values import Doubt
from orchestrator.guard.rulings import Edit

_TYPE_CHECKERS = ("mypy", "pyright", "tsc")
_WANTS_A_TYPE = re.compile(r"(?i)missing a|missing type|implicitly|untyped|need type")
_ERASES = re.compile(
    r"\bas (any|unknown as|never)\b|<any>\w|\bcast\(\W*(\w+\.)?Any\b|if not \S*TYPE_CHECKING"
)
_ANY = re.compile(r"(?::|->) *(?:\w+\.)?[Aa]ny\b")
_TYPE = r"(:|->) *[^=\n]+"
_LEFT_OUT = re.compile(r"(^|/)(_?build|dist|vendor|venv|third_party|generated|testdata|[._]\w+)/")


def erases_types(code: Fresh, evidence: Evidence) -> Iterator[Doubt]:
    faults = [fault for fault in evidence.faults_in(code.path) if fault.tool in _TYPE_CHECKERS]
    if not faults or any(_WANTS_A_TYPE.search(fault.message) for fault in faults):
        return
    old = squeezed(code.old)
    for number, line in enumerate(map(str.strip, code.new.splitlines()), 1):
        if squeezed(line) not in old and (_ERASES.search(line) or _lost_its_types(line, code.old)):
            yield number, f"`{line[:70]}` switches type checking off where it found a fault"


def _lost_its_types(line: str, old: str) -> bool:
    if bare := re.fullmatch(r"((?:async )?def \w+\()[^:]*\):", line):
        return len(re.findall(rf"{re.escape(bare[1])}.*\) ->", old)) == old.count(bare[1]) > 0
    typed = _TYPE.join(map(re.escape, kept := _ANY.split(line)))
    return len(kept) > 1 and bool(re.search(rf"(?m)^\s*{typed}\s*$", old))


def moved_out_of_sight(edits: Sequence[Edit], evidence: Evidence) -> Iterator[tuple[str, str]]:
    """Each new path of a faulty file that was only renamed, with its old one."""
    for gone in edits:
        if gone.change.new or not evidence.faults_in(gone.path):
            continue
        for edit in (edit for edit in edits if not edit.change.old):
            is_renamed = splitext(edit.path)[0] == splitext(gone.path)[0]
            is_untyped = is_renamed and not edit.path.endswith(("ts", "tsx"))
            if is_untyped or (edit.new == gone.old and _LEFT_OUT.search(edit.path)):
                yield edit.path, gone.path
