"""Tells a stub from an implementation."""

import re
from collections import Counter
from collections.abc import Iterator

from tree_sitter import Node

from orchestrator.guard import inline, syntax

_GIVES_UP = re.compile(r"(?:raise|throw)\b|(?:todo!|unimplemented!|panic!?)\(")
_UNIMPLEMENTED = re.compile(r"(?i)not[ _]?(?:yet )?implemented|unimplemented|[\"']todo")
# Passing, keeping an argument, or quieting a linter about an unused one.
_IDLE = re.compile(
    r"(?:pass|\.\.\.|(?:del|void|_ =|let _ =) [\w, ()]+|(?:self|this)\.#?\w+(?:: .+?)? = \w+"
    r"|super\b.*);?"
)
_COMPUTES = re.compile(r"call|operator|binary|unary|conditional|ternary|subscript|member|attribute")


def implemented(path: str, old: bytes, new: bytes) -> list[str]:
    """The functions that gained more than a stub. Empty for a language without a parser here."""
    if not syntax.understands(path):
        return []
    known = Counter(syntax.text(statement) for _, statement in _statements(path, old))
    found = []
    for function, statement in _statements(path, new):
        known[text := syntax.text(statement)] -= 1
        if known[text] < 0 and not _is_stub(statement):
            found.append(syntax.name_of(function) or f"line {syntax.line(function)}")
    return list(dict.fromkeys(found))


def _statements(path: str, content: bytes) -> Iterator[tuple[Node, Node]]:
    tests = inline.tests_in(path, content, run_by_gate=False)
    for node in syntax.walk(syntax.parse(path, content), skip=syntax.FUNCTIONS):
        is_test = any(test.start <= node.start_byte < test.end for test in tests)
        if node.type in syntax.FUNCTIONS and not is_test:
            yield from ((node, one) for one in syntax.statements(syntax.field(node, "body")))


def _is_stub(statement: Node) -> bool:
    text = syntax.text(statement)
    if _GIVES_UP.match(text) or _IDLE.fullmatch(text):
        return True
    if statement.type == "if_statement":  # a new option of an old function
        inner = syntax.statements(syntax.field(statement, "consequence"))
        is_lone = len(inner) == 1 and not syntax.field(statement, "alternative")
        return is_lone and bool(_UNIMPLEMENTED.search(syntax.text(inner[0])))
    if _UNIMPLEMENTED.search(text) and "\n" not in text:
        return True
    is_value = not statement.type.endswith(("_statement", "_declaration")) or "return" in text[:6]
    return is_value and not any(_COMPUTES.search(node.type) for node in syntax.walk(statement))
