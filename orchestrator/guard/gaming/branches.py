"""Conditions that compare something with a constant, and what follows when they hold."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from orchestrator.guard import syntax
from orchestrator.guard.gaming.values import constant
from orchestrator.guard.names import set_of
from orchestrator.guard.syntax import Literal, field, parts, text

if TYPE_CHECKING:
    from tree_sitter import Node

_IFS = set_of("if_statement if_expression elif_clause ternary_expression conditional_expression")
_ARMS = set_of("switch_case expression_case match_arm case_clause")
BRANCHES = _IFS | _ARMS
_EQUALS = re.compile(r"(?i)(.*[.:])?((is)?(deep)?(strict)?equals?(fold)?|eq|isclose|matches)")
_LOOKS_INSIDE = re.compile(
    r"(?i).*[.:](starts_?with|ends_?with|has(pre|suf)fix|contains|includes|match|search|has)"
)
_WRAPPERS = set_of("expression_statement return_statement return_expression")


@dataclass(frozen=True)
class Key:
    subject: Node
    values: tuple[Literal, ...]
    is_whole: bool = True  # the subject is the value, and does not just contain it
    is_choice: bool = False  # the subject is any one of the values


@dataclass(frozen=True)
class Branch:
    condition: Node
    keys: tuple[Key, ...]
    outcome: Node | None  # what is returned, assigned or raised first

    @property
    def raises(self) -> bool:
        return bool(
            re.match(r"raise|throw|panic|Err\(|.*(errors\.New|Errorf)\(", text(self.outcome))
        )


def branch_at(node: Node, named: Mapping[str, Node]) -> Branch | None:
    if node.type in _ARMS:
        return _arm(node, named)
    if node.type == "conditional_expression":
        then, condition, otherwise = parts(node)[:3] if len(parts(node)) > 2 else (None,) * 3
    else:
        condition, then = field(node, "condition"), field(node, "consequence")
        otherwise = field(node, "alternative")
    if not condition:
        return None
    if re.search(r"!=| not in ", text(condition)) and "==" not in text(condition).replace(
        "!==", ""
    ):
        then = otherwise and (
            field(otherwise, "body")
            or (parts(otherwise) if otherwise.type == "else_clause" else [otherwise])[-1]
        )
    keys = tuple(key for below in syntax.walk(condition) for key in _keys(below, named))
    return Branch(condition, keys, _outcome(then))


def _arm(node: Node, named: Mapping[str, Node]) -> Branch | None:
    switch = node.parent if node.type == "expression_case" else node.parent and node.parent.parent
    pattern, *rest = parts(node) or [node]
    if not (switch and rest):
        return None
    subject = field(switch, "value", "subject")
    if subject is None:  # Go's switch with no subject has conditions for cases
        keys = tuple(key for below in syntax.walk(pattern) for key in _keys(below, named))
    else:
        is_choice = "|" in text(pattern) or pattern.type == "expression_list"
        values = () if ".." in text(pattern) else tuple(syntax.literals(pattern))
        keys = (Key(subject, values, is_choice=is_choice),) if values else ()
    return Branch(pattern, keys, _outcome(rest[0] if node.type == "switch_case" else rest[-1]))


def _keys(node: Node, named: Mapping[str, Node]) -> Iterator[Key]:
    operator = ""
    if node.type in ("comparison_operator", "binary_expression"):
        sides, operator = parts(node), text(node.children[1])
    elif node.type == "let_condition":
        sides, operator = parts(node), "=="
    elif node.type in syntax.CALLS and (arguments := field(node, "arguments")):
        function = field(node, "function")
        receiver = field(function, "object", "value") if function else None
        sides = parts(arguments)[:2]
        sides = (
            [receiver, *sides]
            if receiver and len(sides) == 1
            else sides[::-1]
            if "re." in text(function)
            else sides
        )
        if _EQUALS.fullmatch(text(function)):
            operator = "=="
        elif _LOOKS_INSIDE.fullmatch(text(function)):
            sides, operator = sides[::-1], "in"
    if operator not in ("==", "===", "!=", "!==", "in", "not in") or len(sides) != 2:
        return
    left, right = (constant(side, named) for side in sides)
    if right and left is None:
        yield Key(sides[0], tuple(right), is_choice="in" in operator)
    elif left and right is None:
        yield Key(sides[1], tuple(left), is_whole="in" not in operator)


def _outcome(body: Node | None) -> Node | None:
    steps = [step for step in syntax.statements(body) if step.type != "break_statement"]
    node = steps[-1] if steps else None
    while node and node.type in _WRAPPERS and parts(node):
        node = parts(node)[0]
    return field(node, "right", "value") if node and node.type in syntax.ASSIGNMENTS else node
