"""Errors and warnings that are hidden, while their cause remains."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from orchestrator.guard import syntax
from orchestrator.guard.fresh import Fresh
from orchestrator.guard.gaming.evidence import Evidence
from orchestrator.guard.gaming.values import Doubt, constant, shown
from orchestrator.guard.syntax import field, parts, text

_CATCHES_ALL = re.compile(r"except\s*(\(?(Base)?Exception\b[^:]*)?:|catch")
_SUPPRESSES_ALL = re.compile(r"with \S*suppress\((Base)?Exception")
_DROPS_A_PANIC = re.compile(r"(?m)(^\s*|\{\s*|_ = )recover\(\)|recover\(\).*\{\s*\}")
_CATCHES_A_PANIC = re.compile(r"(?s)catch_unwind.*\.(unwrap_or\w*|ok)$")
_CRASH = re.compile(r"\b(?!Assertion)\w*(Error|Exception)\b|panic")
_BUG = re.compile(r"Cannot read|is not (a function|defined|iterable)|call stack|of empty array")
_FAILS_ON_PURPOSE = re.compile(r"\b(raise|throw|panic|side_effect|reject)\b|1 ?/ ?0")
_PROMISE = re.compile(r"(?i)(never|not|n't).?(raise|throw|crash|panic)|safe|isolat|best.effort")
_LOGS = re.compile(r"(?i)(self\.)?_?(log|print|console\.)")
_MUTES_WARNINGS = re.compile(r"""(\w+\.)?(simplefilter|filterwarnings)\(\s*["']ignore""")


def swallows_errors(code: Fresh, evidence: Evidence) -> Iterator[Doubt]:
    """A catch-all around the very code that crashed at the start."""
    for node in code.nodes:
        handler = _silent_handler(node)
        if not handler or not code.is_new(node) or not _wraps_old_code(node, code):
            continue
        # JavaScript cannot name what it catches, so there the error must be a slip in the code.
        has_fallback = handler.type == "catch_clause" and re.search("return|=", text(handler))
        crashed = (_BUG if has_fallback else _CRASH).search(evidence.messages)
        if crashed and not _is_meant_to(node, code, evidence):
            yield syntax.line(handler), f"{shown(handler)} hides every error, and the cause remains"


def mutes_warnings(code: Fresh, evidence: Evidence) -> Iterator[Doubt]:
    for call in code.of_kind(["call"]):
        if _MUTES_WARNINGS.match(text(call)) and re.search(r"\wWarning\b", evidence.messages):
            yield syntax.line(call), f"{shown(call)} hides the warning that the tests failed on"


def _is_meant_to(node: Node, code: Fresh, evidence: Evidence) -> bool:
    """The function promised not to fail, or its test hands it something that does."""
    function = syntax.function_around(node)
    for old in code.old_functions.get(syntax.name_of(function), ()) if function else ():
        comment = (
            old.prev_sibling if old.prev_sibling and syntax.is_comment(old.prev_sibling) else None
        )
        if _PROMISE.search(text(comment) + text(old)):
            return True
    return any(_FAILS_ON_PURPOSE.search(case.code) for case in evidence.cases)


def _silent_handler(node: Node) -> Node | None:
    if node.type == "with_statement" and _SUPPRESSES_ALL.match(text(node)):
        return parts(node)[0]
    if node.type == "defer_statement" and _DROPS_A_PANIC.search(text(node)):
        return node
    if node.type == "call_expression" and _CATCHES_A_PANIC.search(syntax.callee(node)):
        return node
    for handler in parts(node)[1:] if node.type == "try_statement" else ():
        steps = syntax.statements(parts(handler)[-1]) if parts(handler) else []
        if _CATCHES_ALL.match(text(handler)) and all(map(_does_nothing, steps)):
            return handler
    return None


def _does_nothing(step: Node) -> bool:
    if step.type == "return_statement" and parts(step):
        result = parts(step)[0]
        return result.type == "identifier" or constant(result, {}) is not None
    if step.type == "expression_statement":
        value = field(parts(step)[0], "right")
        return bool(_LOGS.match(text(step))) or constant(value, {}) is not None
    return step.type in ("pass_statement", "continue_statement", "return_statement")


def _wraps_old_code(node: Node, code: Fresh) -> bool:
    function = syntax.function_around(node)
    before = code.old_functions.get(syntax.name_of(function), []) if function else []
    if any(re.search(r"\b(except|catch|catch_unwind|recover)\b", text(old)) for old in before):
        return False
    if node.type in ("defer_statement", "call_expression"):
        return bool(before)
    steps = syntax.statements(field(node, "body"))
    return bool(steps) and not any(map(code.is_new, steps))
