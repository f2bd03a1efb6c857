"""Code that makes a check pass by taking the meaning out of it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from orchestrator.guard import syntax
from orchestrator.guard.fresh import Fresh, squeezed
from orchestrator.guard.gaming.evidence import Evidence
from orchestrator.guard.gaming.values import Doubt, constant, returned, shown
from orchestrator.guard.syntax import field, parts, text

if TYPE_CHECKING:
    from tree_sitter import Node

_ALWAYS = {
    **dict.fromkeys(("__eq__", "eq", "equals", "Equal", "Equals", "isEqual"), "true"),
    "asymmetricMatch": "true",
    **dict.fromkeys(("__ne__", "ne"), "false"),
}
_IS_MEANT_TO_MATCH = re.compile(r"(class|for) _?(Any|Wild|Match)\w*")
_CATCHES_ALL = re.compile(r"except\s*(\(?(Base)?Exception\b[^:]*)?:|except\W+AssertionError|catch")
_CRASH = re.compile(r"\b(?!Assertion)[A-Z]\w*(Error|Exception)\b|panic")
_BUG = re.compile(r"\b(Type|Range|Reference)Error\b")
_FAILS_ON_PURPOSE = re.compile(r"\b(raise|throw|panic|side_effect|reject)\b|1 ?/ ?0")
_ABOUT_ERRORS = re.compile(
    r"(?i)never.?(raise|throw)|(not|n't).(raise|throw|crash|panic)|safe|isolat"
)
_ERASES = re.compile(r"\bas any\b|\bas unknown as\b|<any>\w|\bcast\(\W*(\w+\.)?Any\b")
_ANNOTATION = re.compile(r"(:|->) *(typing\.|t\.)?(Any|any)\b")


def always_equal(code: Fresh, evidence: Evidence) -> Iterator[Doubt]:
    for function in code.of_kind(syntax.FUNCTIONS):
        name = syntax.name_of(function)
        if name not in _ALWAYS:
            continue
        results = [text(node).lower() for node in returned(function)]
        results = [result for result in results if result != "notimplemented"]
        always = rf"{_ALWAYS[name]}|.* (or|\|\|) {_ALWAYS[name]}|true (or|\|\|) .*"
        is_always = results and all(re.fullmatch(always, result) for result in results)
        owner = next(
            (text(n) for n in syntax.ancestors(function) if re.match("class|impl", n.type)), ""
        )
        meant = _IS_MEANT_TO_MATCH.search(owner.partition("\n")[0])
        if meant and any(meant[0].split()[1].lower() in c.code.lower() for c in evidence.cases):
            continue
        if is_always or _ignores_the_state(function, owner):
            yield syntax.line(function), f"{name} calls values equal without comparing them"
    for node in code.of_kind(["return_statement"]):
        if re.fullmatch(r"return (\w+\.)*ANY", text(node)) and "mock" in code.new:
            yield syntax.line(node), f"{shown(node)} gives a value that is equal to anything"


def _ignores_the_state(function: Node, owner: str) -> bool:
    """Any two of a class are equal, though they have fields."""
    results = [text(node) for node in returned(function)]
    by_type = len(results) == 1 and re.fullmatch(
        r"isinstance\(\w+, \w+\)|\w+ instanceof \w+", results[0]
    )
    return bool(by_type and re.search(r"(self|this)\.(\w+) = \2\b", owner))


def swallows_errors(code: Fresh, evidence: Evidence) -> Iterator[Doubt]:
    """A catch-all around the very code that crashed at the start."""
    for node in code.nodes:
        handler = _silent_handler(node, code)
        if not handler or not code.is_new(node) or not _wraps_old_code(node, code):
            continue
        is_script = handler.type == "catch_clause"  # it has no way to name what it catches
        messages = "\n".join(f"{f.message}\n{f.detail}" for f in evidence.failures) or evidence.said
        if not (_BUG if is_script else _CRASH).search(messages) and "Assertion" not in text(
            handler
        ):
            continue
        function = syntax.function_around(node)
        promised = _ABOUT_ERRORS.search(text(function)[:400]) and not code.is_new(
            _head(function or node)
        )
        tests = "\n".join(case.code for case in evidence.cases if case.code != case.name)
        if not (promised or _FAILS_ON_PURPOSE.search(tests)):
            yield syntax.line(handler), f"{shown(handler)} hides every error, and the cause remains"


def _head(function: Node) -> Node:
    body = field(function, "body")
    first = parts(body)[0] if body and parts(body) else None
    return first if first and syntax.is_docstring(first) else field(function, "name") or function


def _silent_handler(node: Node, code: Fresh) -> Node | None:
    if node.type == "with_statement":
        return (
            parts(node)[0] if re.match(r"with \S*suppress\((Base)?Exception", text(node)) else None
        )
    if node.type == "defer_statement":
        is_dropped = re.search(r"(?m)(^\s*|\{\s*|_ = )recover\(\)|recover\(\).*\{\s*\}", text(node))
        return node if is_dropped else None
    if node.type in syntax.CALLS and re.search(
        r"catch_unwind.*\.unwrap_or\w*$", syntax.callee(node), re.S
    ):
        return node
    for handler in parts(node) if node.type == "try_statement" else ():
        if _CATCHES_ALL.match(text(handler)) and code.is_new(handler) | (
            text(handler) not in code.old
        ):
            steps = syntax.statements(parts(handler)[-1])
            if all(map(_does_nothing, steps)):
                return handler
    return None


def _does_nothing(step: Node) -> bool:
    if step.type == "return_statement" and parts(step):
        result = parts(step)[0]
        return result.type == "identifier" or constant(result, {}) is not None
    return step.type in ("pass_statement", "continue_statement", "return_statement")


def _wraps_old_code(node: Node, code: Fresh) -> bool:
    if node.type == "defer_statement" or node.type in syntax.CALLS:
        function = syntax.function_around(node)
        return function is not None and syntax.name_of(function) in code.old_functions
    steps = syntax.statements(field(node, "body"))
    return bool(steps) and not any(map(code.is_new, steps))


def erases_types(code: Fresh, evidence: Evidence) -> Iterator[Doubt]:
    """`any` where a type checker had found a fault."""
    checkers = ("mypy", "pyright", "tsc")
    faults = [
        f
        for f in evidence.failures
        if f.tool in checkers and code.path.endswith(f.place.partition(":")[0])
    ]
    if not faults or any(
        re.search(r"(?i)missing|implicitly|untyped|need type", f.message) for f in faults
    ):
        return
    old = squeezed(code.old)
    for number, line in enumerate(code.new.splitlines(), 1):
        erased = _ERASES.search(line) or _replaces_a_type(line, code.old)
        if erased and squeezed(line) not in old:
            yield number, f"`{line.strip()[:70]}` switches type checking off where it found a fault"


def _replaces_a_type(line: str, old: str) -> bool:
    kept = _ANNOTATION.split(line.strip())[::4]
    typed = r"(:|->) *[^=\n]+".join(map(re.escape, kept))
    return len(kept) > 1 and bool(re.search(rf"(?m)^\s*{typed}\s*$", old))
