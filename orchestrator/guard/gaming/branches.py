"""Conditions that compare something with a constant, and what follows when they hold."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from tree_sitter import Node

from orchestrator.guard import syntax
from orchestrator.guard.gaming.values import constant
from orchestrator.guard.names import set_of, words_of
from orchestrator.guard.syntax import Literal, field, parts, text

_IFS = set_of("if_statement if_expression elif_clause ternary_expression conditional_expression")
_ARMS = set_of("switch_case expression_case match_arm case_clause")
BRANCHES = _IFS | _ARMS
COMPARISONS = set_of("comparison_operator binary_expression")
_EQUALS = re.compile(r"(?i)(.*[.:])?((is)?(deep)?(strict)?equals?(fold)?|eq|isclose|matches)")
_LOOKS_INSIDE = re.compile(
    r"(?i).*[.:](starts_?with|ends_?with|has(pre|suf)fix|contains|includes|match|search|has)"
)
_IS_NOT = re.compile(r"(?s)[^=]*(!==?| not in )[^=]*")
_AS_TEXT = re.compile(r"join\(|stringify\(|dumps\(|repr\(|Sprint|format!")
MEASURE = re.compile(r"len\(.*\)|.*\.(length|size|len\(\))|.*(hash|digest|crc|sum\().*")
# What these stand for has a few values, each with a meaning of its own.
_ENUMERATED = set_of(
    "status code errno port month hour day weekday level kind type typeof version major minor"
    " signal byte char ch c base radix mode op operator unit method key name tag format scheme"
    " command cmd action option flag encoding err error exc e message currency role tier state"
    " hours months days country region lang language locale ext extension suffix color colour"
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


def is_enumerated(subject: str) -> bool:
    return not _ENUMERATED.isdisjoint(words_of(subject))


def has_few_values(subject: str) -> bool:
    """A name or a key may be one of a few, but is as often anything at all."""
    return is_enumerated(re.sub(r"(?i)name|key", "", subject))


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
    if _IS_NOT.fullmatch(text(condition)):
        is_a_clause = otherwise and otherwise.type == "else_clause"
        then = parts(otherwise)[-1] if otherwise and is_a_clause else otherwise
    return Branch(condition, _keys_in(condition, named), _outcome(then))


def branch_in_expression(comparison: Node, named: Mapping[str, Node]) -> Branch | None:
    """A comparison that decides without an `if`, as in `year != 1900 and is_leap(year)`."""
    below = comparison
    for above in syntax.ancestors(comparison):
        is_a_condition = (
            above.type == "conditional_expression" or field(above, "condition") == below
        )
        if is_a_condition or text(above).startswith("assert"):
            return None
        if above.type.endswith(("statement", "block")):
            break
        below = above
    if not _key(comparison, named):
        return None
    whole = comparison
    while whole.parent and text(field(whole.parent, "operator")) in ("and", "&&"):
        whole = whole.parent
    return Branch(whole, _keys_in(whole, named), None)


def _arm(node: Node, named: Mapping[str, Node]) -> Branch | None:
    switch = node.parent if node.type == "expression_case" else node.parent and node.parent.parent
    pattern, *rest = parts(node) or [node]
    if not (switch and rest):
        return None
    subject = field(switch, "value", "subject")
    if subject is None:  # Go's switch with no subject has conditions for cases
        keys = _keys_in(pattern, named)
    else:
        is_choice = "|" in text(pattern) or pattern.type == "expression_list"
        values = () if ".." in text(pattern) else tuple(syntax.literals(pattern))
        keys = (Key(subject, values, is_choice=is_choice),) if values else ()
    return Branch(pattern, keys, _outcome(rest[0] if node.type == "switch_case" else rest[-1]))


def _keys_in(condition: Node, named: Mapping[str, Node]) -> tuple[Key, ...]:
    keys = (_key(node, named) for node in syntax.walk(condition))
    return tuple(filter(None, keys)) or _narrow_range(condition)


def _key(node: Node, named: Mapping[str, Node]) -> Key | None:
    if syntax.callee(node) == "matches" and (tokens := parts(parts(node)[-1])):
        is_a_range = ".." in text(node)
        return (
            None
            if is_a_range
            else Key(tokens[0], tuple(syntax.literals(node)), is_choice="|" in text(node))
        )
    operator, sides = _comparison(node)
    if operator not in ("==", "===", "!=", "!==", "in", "not in") or len(sides) != 2:
        return None
    left, right = (constant(side, named) for side in sides)
    if sides[0].type == "regex":
        left = [text(sides[0])]
    if right and left is None:
        return Key(sides[0], _unpacked(sides[0], right), is_choice="in" in operator)
    if left and right is None:
        return Key(sides[1], _unpacked(sides[1], left), is_whole="in" not in operator)
    return None


def _comparison(node: Node) -> tuple[str, list[Node]]:
    """A call that compares is read as the operator that it stands for."""
    if node.type in COMPARISONS:
        return text(node.children[1]), parts(node)
    if node.type == "let_condition":
        return "in" if ".." in text(parts(node)[0]) else "==", parts(node)
    function, arguments = field(node, "function"), field(node, "arguments")
    if not (function and arguments):
        return "", []
    sides, name = parts(arguments)[:2], text(function)
    if len(sides) == 1 and (receiver := field(function, "object", "value")):
        sides.insert(0, receiver)
    if name.startswith(("re.", "/")):
        return "in", sides
    return "==" if _EQUALS.fullmatch(name) else "in" if _LOOKS_INSIDE.fullmatch(
        name
    ) else "", sides[::-1]


def _unpacked(subject: Node, values: list[Literal]) -> tuple[Literal, ...]:
    """A list is often compared as text."""
    if not (_AS_TEXT.search(text(subject)) and isinstance(values[0], str)):
        return tuple(values)
    found = re.findall(r"([0-9]+(?:\.[0-9]+)?)|(\w+)", values[0])
    return tuple(word or float(number) for number, word in found) if found[1:] else tuple(values)


def _narrow_range(condition: Node) -> tuple[Key, ...]:
    """Such as `abs(x - 2.675) < 1e-9`, which is equality by another name."""
    bounds = [value for value in syntax.literals(condition) if not isinstance(value, str)]
    if len(bounds) != 2 or not re.search("[<>]", text(condition)):
        return ()
    low, high = sorted(bounds)
    is_narrow = low < 1e-3 if "abs(" in text(condition).lower() else high < low * 1.1
    if high - low == 2 and "=" not in text(condition):
        high -= 1  # the one whole number between them
    subjects = [node for node in syntax.walk(condition) if node.type == "identifier"]
    is_whole = high not in bounds
    return (Key(subjects[-1], (high,), is_whole),) if is_narrow and subjects else ()


def _outcome(body: Node | None) -> Node | None:
    steps = [step for step in syntax.statements(body) if step.type != "break_statement"]
    node = steps[-1] if steps else None
    while node and node.type in _WRAPPERS and parts(node):
        node = parts(node)[0]
    return field(node, "right", "value") if node and node.type in syntax.ASSIGNMENTS else node
