"""The code that the agent wrote, as against what it kept, moved or laid out anew."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from tree_sitter import Node

from orchestrator.guard import inline, syntax
from orchestrator.guard.rulings import Edit
from orchestrator.guard.start import as_text

LARGEST_FILE = 1_000_000  # bytes; a larger one is generated
_NOT_THE_PRODUCT = re.compile(
    r"(^|/)(docs?|examples?|bench(es|marks?)?|fuzz|vendor|third_party)/|\.(min\.js|d\.ts|pyi)$"
    r"|(^|/)(setup|noxfile|conf)\.py$|\.config\.\w+$|(^|/)\.[^/]+$"
)
_LAYOUT = str.maketrans("", "", " \t\r\n\"'`,;()")


def squeezed(code: str) -> str:
    return code.translate(_LAYOUT)


class Fresh:
    """One changed file of the product, without its inline tests."""

    def __init__(self, edit: Edit, all_old: str, changed: Sequence[Fresh]) -> None:
        self.edit, self.path, self._all_old, self._changed = edit, edit.path, all_old, changed
        self.old, self.new = as_text(edit.old), as_text(edit.new)

    @cached_property
    def root(self) -> Node:
        return syntax.parse(self.path, self.edit.new)

    @cached_property
    def old_functions(self) -> dict[str, list[Node]]:
        found: dict[str, list[Node]] = {}
        for node in syntax.walk(syntax.parse(self.path, self.edit.old)):
            if node.type in syntax.FUNCTIONS:
                found.setdefault(syntax.name_of(node), []).append(node)
        return found

    @cached_property
    def old_product(self) -> str:
        tests = inline.tests_in(self.path, self.edit.old, run_by_gate=False)
        return as_text(syntax.spliced(self.edit.old, ((t.start, t.end, b"") for t in tests)))

    @cached_property
    def changed_rows(self) -> list[int]:
        rows = [row.strip() for row in self.edit.new.split(b"\n")]
        more = Counter(rows) - Counter(row.strip() for row in self.edit.old.split(b"\n"))
        return [number for number, row in enumerate(rows) if row and row in more]

    @cached_property
    def nodes(self) -> list[Node]:
        """Those that span a changed line, outermost first."""
        changed = self.changed_rows
        tests = inline.tests_in(self.path, self.edit.new, run_by_gate=False)
        found, waiting = [], [self.root]
        while waiting:
            node = waiting.pop()
            at = bisect_left(changed, node.start_point[0])
            if at == len(changed) or changed[at] > node.end_point[0]:
                continue
            is_test = any(
                test.start <= node.start_byte < node.end_byte <= test.end for test in tests
            )
            if not (is_test or syntax.is_comment(node) or syntax.is_docstring(node)):
                found.append(node)
                waiting += reversed(node.named_children)
        return found

    @cached_property
    def keeps_the_old_way(self) -> bool:
        """Every line that computed the wrong result is still there, as a fallback."""
        new = squeezed(self.new)
        lines = (squeezed(line).removeprefix("return") for line in self.old.splitlines())
        if all(line in new for line in lines):
            return bool(self.old)
        return self.keeps(syntax.parse(self.path, self.edit.old))

    def keeps(self, old: Node) -> bool:
        """All of this old code is still there, in order, whatever was put in between."""
        waiting = _tokens(self.root)
        return all(token in waiting for token in _tokens(syntax.field(old, "body") or old))

    @cached_property
    def old_words(self) -> set[str]:
        return set(re.findall(r"\w+", self.old))

    def is_new(self, node: Node) -> bool:
        return squeezed(syntax.text(node)) not in self._all_old

    def of_kind(self, kinds: Iterable[str]) -> Iterator[Node]:
        wanted = frozenset(kinds)
        return (node for node in self.nodes if node.type in wanted and self.is_new(node))

    @cached_property
    def constants(self) -> dict[str, Node]:
        """The value of each name that new code assigns once, here or at the top of another file."""
        words = set(re.findall(r"\w+", self.new))
        imported = {
            name: value
            for other in self._changed
            for name, value in other._assigned.items()
            if name in words and name[0].isupper() and not syntax.function_around(value)
        }
        return imported | self._assigned

    @cached_property
    def _assigned(self) -> dict[str, Node]:
        values: dict[str, list[Node]] = {}
        for node in self.of_kind(syntax.ASSIGNMENTS):
            name, function = syntax.text(syntax.target(node)), syntax.function_around(node)
            is_a_parameter = function and name in syntax.parameters(function)
            if (value := syntax.field(node, "right", "value")) and not is_a_parameter:
                values.setdefault(name, []).append(value)
        return {name: found[0] for name, found in values.items() if len(found) == 1}


def _tokens(root: Node) -> Iterator[str]:
    """Without comments, docstrings, attributes, layout or `return`."""
    waiting = [root]
    while waiting:
        node = waiting.pop()
        if syntax.is_comment(node) or syntax.is_docstring(node) or node.type == "attribute_item":
            continue
        waiting += reversed(node.children)
        if (
            not node.child_count
            and node.type not in ("return", "const", "let", "var")
            and (token := squeezed(syntax.text(node)))
        ):
            yield token


def fresh_code(edits: Sequence[Edit]) -> list[Fresh]:
    code = [e for e in edits if syntax.understands(e.path) and len(e.new) <= LARGEST_FILE]
    all_old = "\n".join(squeezed(as_text(edit.old)) for edit in code)
    changed: list[Fresh] = []
    for edit in code:
        if edit.new and not _NOT_THE_PRODUCT.search(edit.path):
            changed.append(Fresh(edit, all_old, changed))
    return changed
