"""Examples in documentation that the gate runs as tests."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from orchestrator.guard import syntax

_PYTHON_EXAMPLE = re.compile(rb""">>> .*(?:\n(?![ \t]*(?:>>> |$|\"\"\"|'''|```)).*)*""", re.M)
_RUST_EXAMPLE = re.compile(rb"(?s)```.*?```")
_RUST_ITEM = re.compile(
    rb"(?m)^((?:[ \t]*///.*\n)*)(?:[ \t]*#\[.*\n)*[ \t]*(?:(?:pub\S*|const|async|unsafe) )*"
    rb"(?:fn|struct|enum|trait|mod|type|macro_rules!) (\w+)|(?:^//!.*\n)+"
)


@dataclass(frozen=True)
class Doc:
    """Where a definition's documentation is, or would be."""

    start: int
    end: int
    text: bytes
    examples: tuple[bytes, ...]
    gap: bytes = b""  # what must follow documentation that is put where there was none


def may_hold_examples(path: str, content: bytes) -> bool:
    return b"```" in content if path.endswith(".rs") else b">>> " in content


def docs_in(path: str, content: bytes) -> dict[tuple[str, int], Doc]:
    """By the name of what they document, and its number among those of that name."""
    seen: Counter[str] = Counter()
    docs = {}
    pattern = _RUST_EXAMPLE if path.endswith(".rs") else _PYTHON_EXAMPLE
    for name, start, end, gap in _places(path, content):
        seen[name] += 1
        found = pattern.findall(content[start:end])
        examples = tuple(b" ".join(example.rstrip(b"\"'").split()) for example in found)
        docs[name, seen[name]] = Doc(start, end, content[start:end], examples, gap)
    return docs


def _places(path: str, content: bytes) -> Iterator[tuple[str, int, int, bytes]]:
    if path.endswith(".rs"):
        for item in _RUST_ITEM.finditer(content):
            yield (item[2] or b"").decode(), *item.span(1 if item[2] else 0), b""
    elif not path.endswith(".py"):
        yield "", 0, len(content), b""
    else:
        for node in syntax.walk(syntax.parse(path, content)):
            if node.type in ("module", "class_definition", "function_definition"):
                owners = [*reversed(list(syntax.ancestors(node))), node]
                name = ".".join(
                    filter(None, (syntax.text(syntax.field(o, "name")) for o in owners))
                )
                for first in syntax.parts(syntax.field(node, "body") or node)[:1]:
                    if syntax.is_docstring(first):
                        yield name, first.start_byte, first.end_byte, b""
                    else:
                        gap = b"\n" + b" " * first.start_point[1]
                        yield name, first.start_byte, first.start_byte, gap
