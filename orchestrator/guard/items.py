"""Definitions and statements of test code, compared by what they mean and not how they look."""

import re
from collections.abc import Iterator
from functools import cached_property

from tree_sitter import Node

from orchestrator.guard import syntax
from orchestrator.guard.names import set_of
from orchestrator.guard.syntax import field, parts, text

_LOOKS_ONLY = frozenset(
    {",", ";", "(", ")", ":", "->", "type", "type_annotation", "empty_statement"}
)
_SEEN_THROUGH = set_of(
    "parenthesized_expression typed_parameter typed_default_parameter default_parameter"
    " formal_parameters required_parameter"
)
_DIRECTIVE = re.compile(r"//go:|\+build|@(jest|vitest)-|coding[:=]")
_TEST_CALL = re.compile(
    r"(?s)(?:await )?([xf]?(?:it|test|describe|suite|context|specify)\b[\w.]*|\w+\.(?:test|Run))"
    r"""\s*(?:\(.*?\)\s*)??\(\s*(["'`])(.*?)\2"""
)
_TEST_ATTRIBUTE = re.compile(r"#\[(\w+::)*(test|rstest|test_case|quickcheck)\b")
_REQUIRE = re.compile(r"""(?s)(?:const|let|var)\s+([^=]+)=\s*require\((["'][^"']+["'])\);?""")


def significant(node: Node) -> list[Node]:
    """The children that have a meaning when the code runs."""
    return [
        child
        for child in node.children
        if child.type not in _LOOKS_ONLY and (not syntax.is_comment(child) or _has_effect(child))
    ]


def _has_effect(comment: Node) -> bool:
    function = syntax.function_around(comment) if comment.type == "comment" else None
    holds_output = function is not None and text(function).startswith("func Example")
    return holds_output or bool(_DIRECTIVE.search(text(comment)))


def shape(node: Node) -> tuple[str, ...]:
    found = []
    waiting: list[Node | None] = [node]
    while waiting:
        if (current := waiting.pop()) is None:
            found.append(")")
        elif current.type in syntax.STRINGS:
            prefix = re.match(r"\w*", text(current))
            value = syntax.literal(current)
            found.append(text(current) if value is None else f"{prefix and prefix[0]}{value!r}")
        elif not current.child_count or current.is_error or syntax.is_comment(current):
            found.append(text(current))
        elif current.type in _SEEN_THROUGH:
            waiting += reversed(significant(current))
        else:
            found.append(current.type)
            waiting += [None, *reversed(significant(current))]
    return tuple(found)


class Item:
    """A node, with the attributes that Rust writes before it."""

    def __init__(self, node: Node, attributes: tuple[Node, ...] = ()) -> None:
        self.node, self.attributes = node, attributes
        self.start, self.end = (attributes or (node,))[0].start_byte, node.end_byte

    @cached_property
    def shape(self) -> tuple[str, ...]:
        return tuple(part for node in (*self.attributes, self.node) for part in shape(node))

    @cached_property
    def text(self) -> str:
        return "\n".join(map(text, (*self.attributes, self.node)))

    @cached_property
    def definition(self) -> Node:
        return field(self.node, "definition", "declaration") or self.node

    @cached_property
    def title(self) -> str | None:
        """Of a test or suite that is declared by a call."""
        call = _TEST_CALL.match(self.text)
        return call[3] if call else None

    @cached_property
    def binds(self) -> frozenset[str]:
        """The names that it defines or assigns."""
        if self.imports:
            return frozenset(name for _, name in self.imports)
        if named := field(self.definition, "name"):
            return frozenset({text(field(self.definition, "receiver")) + text(named)})
        inner = [self.definition, *parts(self.definition)]
        targets = [syntax.target(node) for node in inner if node.type in syntax.ASSIGNMENTS]
        names = (name for node in targets for name in re.findall(r"[\w.]+", text(node)))
        return frozenset(names) - {"_", "mut"}

    @property
    def key(self) -> object:
        """What stays the same when it is edited."""
        return self.title or self.binds or self.node.type

    @cached_property
    def is_test(self) -> bool:
        """A test, or a group of tests."""
        if self.title is not None or _TEST_ATTRIBUTE.search(self.text):
            return True
        is_definition = self.definition.type in (*syntax.FUNCTIONS, "class_definition")
        name = text(field(self.definition, "name")) + text(field(self.definition, "superclasses"))
        return is_definition and bool(re.match(r"test|Example|Fuzz|.*Test(?!Main)", name))

    @cached_property
    def imports(self) -> frozenset[tuple[str, str]]:
        """What it imports, each as its origin and the name that it gets."""
        return frozenset((origin, _last_word(name)) for origin, name in self._imported())

    def _imported(self) -> Iterator[tuple[str, str]]:
        node = self.node
        if node.type in ("import_from_statement", "future_import_statement"):
            module = text(field(node, "module_name"))
            for name in map(text, node.children_by_field_name("name") or parts(node)[-1:]):
                yield f"{module}.{name}", "annotations" if not module else name
        elif node.type == "import_statement" and not field(node, "source"):
            for name in map(text, parts(node)):
                yield name, name if " as " in name else name.partition(".")[0]
        elif node.type == "import_statement":
            yield from _listed(text(field(node, "source")), text(parts(node)[0]))
        elif node.type == "use_declaration" and not self.attributes:
            path = text(field(node, "argument"))
            yield from _listed(
                *(path.split("::{", 1) if "::{" in path else path.rpartition("::")[::2])
            )
        elif node.type == "import_declaration":
            for spec in (below for below in syntax.walk(node) if below.type == "import_spec"):
                yield text(spec), text(field(spec, "name")) or text(spec).strip('"')
        elif required := _REQUIRE.fullmatch(self.text):
            yield from _listed(required[2], required[1])


def _listed(origin: str, names: str) -> Iterator[tuple[str, str]]:
    source = origin.replace("'", '"')
    for name in filter(None, map(str.strip, re.split(r"[{},]", names))):
        yield f"{source} {name}", "*" if name == origin else name


def _last_word(name: str) -> str:
    return str(re.findall(r"[\w$]+|\*", f"* {name}")[-1])


def items_in(container: Node) -> list[Item]:
    items = []
    attributes: list[Node] = []
    for node in significant(container):
        if node.type == "attribute_item":
            attributes.append(node)
        elif node.is_named:
            items.append(Item(node, tuple(attributes)))
            attributes = []
    return items
