"""One view of Python, JavaScript, TypeScript, Rust and Go source, through tree-sitter."""

import codecs
import re
from collections.abc import Iterable, Iterator
from functools import cache
from importlib import import_module
from posixpath import splitext

from tree_sitter import Language, Node, Parser

from orchestrator.guard.names import set_of
from orchestrator.guard.newer_syntax import respelled
from orchestrator.guard.start import as_text

Literal = str | float
Splice = tuple[int, int, bytes]  # what to write in place of a range of bytes

_GRAMMARS = {
    **dict.fromkeys((".py", ".pyi"), ("python", "language")),
    **dict.fromkeys((".js", ".jsx", ".mjs", ".cjs"), ("javascript", "language")),
    **dict.fromkeys((".ts", ".mts", ".cts"), ("typescript", "language_typescript")),
    ".tsx": ("typescript", "language_tsx"),
    ".rs": ("rust", "language"),
    ".go": ("go", "language"),
}
FUNCTIONS = set_of(
    "function_definition lambda function_declaration function_expression arrow_function"
    " method_definition generator_function_declaration function_item closure_expression"
    " method_declaration func_literal"
)
CALLS = frozenset({"call", "call_expression", "macro_invocation", "new_expression"})
STRINGS = set_of(
    "string template_string string_literal raw_string_literal interpreted_string_literal"
    " char_literal rune_literal"
)
NUMBERS = set_of("integer float number integer_literal float_literal int_literal")
COLLECTIONS = set_of(
    "list tuple set dictionary array object array_expression tuple_expression literal_value"
)
ASSIGNMENTS = set_of(
    "assignment variable_declarator assignment_expression let_declaration const_item static_item"
    " var_spec const_spec short_var_declaration assignment_statement"
)


@cache
def _parser(grammar: str, function: str) -> Parser:
    return Parser(Language(getattr(import_module(f"tree_sitter_{grammar}"), function)()))


def understands(path: str) -> bool:
    return splitext(path)[1] in _GRAMMARS


def parse(path: str, content: bytes) -> Node:
    grammar, function = _GRAMMARS[splitext(path)[1]]
    parser = _parser(grammar, function)
    root = parser.parse(content).root_node
    if root.has_error and (source := bytearray(respelled(grammar, content))) != content:
        root = parser.parse(source).root_node
        source[:] = content  # nodes read their text from this buffer, and must quote the file
    return root


def text(node: Node | None) -> str:
    return as_text(node.text or b"") if node else ""


def line(node: Node) -> int:
    return node.start_point[0] + 1


def field(node: Node, *names: str) -> Node | None:
    """The first of these fields that the node has."""
    return next(filter(None, map(node.child_by_field_name, names)), None)


def is_comment(node: Node) -> bool:
    return node.type.endswith("comment")


def parts(node: Node) -> list[Node]:
    return [child for child in node.named_children if not is_comment(child)]


def walk(node: Node, skip: frozenset[str] = frozenset()) -> Iterator[Node]:
    """The node and all below it, in order, without entering the kinds in `skip`."""
    waiting = [node]
    while waiting:
        yield (current := waiting.pop())
        if current is node or current.type not in skip:
            waiting += reversed(current.named_children)


def ancestors(node: Node) -> Iterator[Node]:
    while parent := node.parent:
        yield (node := parent)


def holds(outer: Node, inner: Node) -> bool:
    return outer.start_byte <= inner.start_byte and inner.end_byte <= outer.end_byte


def function_around(node: Node) -> Node | None:
    return next((above for above in ancestors(node) if above.type in FUNCTIONS), None)


def name_of(function: Node) -> str:
    """A function's own name, or the last part of the name that it is assigned to."""
    named = field(function, "name")
    if not named and function.parent:
        named = field(function.parent, "name", "left", "key")
    return text(named).rpartition(".")[2]


def target(assignment: Node) -> Node | None:
    return field(assignment, "left", "name", "pattern")


def callee(call: Node) -> str:
    return text(field(call, "function", "macro", "constructor"))


def identifiers(node: Node) -> set[str]:
    return {text(below) for below in walk(node) if "identifier" in below.type}


def parameters(function: Node) -> list[str]:
    """Their names, without the receiver."""
    listed = field(function, "parameters", "parameter")
    found = []
    for parameter in (parts(listed) or [listed]) if listed else []:
        unnamed = field(parameter, "pattern", "left") or parameter
        for holder in parameter.children_by_field_name("name") or [unnamed]:
            found += re.findall(r"\w+", re.split("[:=]", text(holder))[0])
    return [name for name in found if name not in ("self", "cls", "mut", "this")]


def statements(block: Node | None) -> list[Node]:
    """What a body does, without its docstring."""
    if block is None:
        return []
    if not block.type.endswith(("block", "statement_list")):
        return [block]
    found = parts(block)
    if len(found) == 1 and found[0].type == "statement_list":
        found = parts(found[0])
    return [statement for statement in found if not is_docstring(statement)]


def is_docstring(node: Node) -> bool:
    return node.type == "expression_statement" and [c.type for c in parts(node)] == ["string"]


def literal(node: Node) -> Literal | None:
    """The value of a string or of a number, without its sign."""
    if node.type in STRINGS:
        quoted = re.fullmatch(r"""(?s)(\w*)#*(\"\"\"|'''|["'`])(.*)\2#*""", text(node))
        if not quoted:
            return None
        if "r" in quoted[1].lower():
            return quoted[3]
        return re.sub(
            r"""\\[nrt"'\\]""", lambda m: codecs.decode(m[0], "unicode_escape"), quoted[3]
        )
    if node.type in NUMBERS:
        digits = re.sub(r"_|(?<=\d)(?:[iuf](?:\d+|size)|n)$", "", text(node))
        try:
            return float(int(digits, 0) if re.match(r"0[xob]", digits) else digits)
        except ValueError, OverflowError:
            return None
    return None


def literals(node: Node) -> list[Literal]:
    values = (literal(below) for below in walk(node, STRINGS))
    return [value for value in values if value is not None]


def spliced(content: bytes, splices: Iterable[Splice]) -> bytes:
    for start, end, replacement in sorted(splices, reverse=True):
        content = content[:start] + replacement + content[end:]
    return content
