"""Tests that live in the same file as the source that they test."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from orchestrator.guard import syntax
from orchestrator.guard.growth import Comparison, Growth, cut
from orchestrator.guard.items import Item, items_in

_MAY_HOLD_TESTS = re.compile(rb"#\[[^\]\n]*test|TestCase\)|import\.meta\.vitest")
_ONLY_FOR_TESTS = re.compile(r"#\[cfg\((all\()?test\b")
_SELF_CHECK = re.compile(r"assert|if (__name__|\(require\.main)(?s:.*)(assert|doctest|unittest)")


def may_hold_tests(path: str, content: bytes, run_by_gate: bool) -> bool:
    found = _MAY_HOLD_TESTS.search(content) or (run_by_gate and re.search(b"assert|test", content))
    return bool(found) and syntax.understands(path)


def tests_in(path: str, content: bytes, run_by_gate: bool) -> list[Item]:
    """With `run_by_gate`, the gate's tools look for tests in this file whatever its name."""
    if not may_hold_tests(path, content, run_by_gate):
        return []
    root = syntax.parse(path, content)
    if path.endswith(".rs"):
        return list(_rust_tests(root))
    return [item for item in items_in(root) if _is_test(item, run_by_gate)]


def _rust_tests(container: Node) -> Iterator[Item]:
    for item in items_in(container):
        body = syntax.field(item.node, "body")
        if _ONLY_FOR_TESTS.search("".join(map(syntax.text, item.attributes))):
            if item.node.type == "mod_item" or "assert" in item.text:
                yield item
        elif item.node.type == "mod_item" and body:
            yield from _rust_tests(body)
        elif item.is_test and item.node.type != "macro_definition":
            yield item


def _is_test(item: Item, run_by_gate: bool) -> bool:
    if item.text.startswith("if (import.meta.vitest"):
        return True
    if "TestCase)" in item.text.partition(":")[0]:
        return "def test" in item.text
    checks = item.is_test and re.search(r"assert|expect|raises", item.text)
    return run_by_gate and bool(checks or _SELF_CHECK.match(item.text))


def single_tests(item: Item) -> set[tuple[str, ...]]:
    """The shapes of the tests that an item is or holds."""
    body = syntax.field(item.node, "body")
    if body and item.node.type == "mod_item":
        return all_single_tests([inner for inner in items_in(body) if inner.is_test])
    return {item.shape}


def all_single_tests(items: list[Item]) -> set[tuple[str, ...]]:
    return {found for item in items for found in single_tests(item)}


def compare(
    old: bytes, new: bytes, before: list[Item], after: list[Item], moved: set[tuple[str, ...]]
) -> Growth:
    """`moved` are tests that are unchanged, but now in another file."""
    comparison = Comparison(old, new)
    growth, waiting = comparison.growth, list(after)
    for item in before:
        same = (other for other in waiting if other.shape == item.shape)
        match = next(same, None) or next((o for o in waiting if o.key == item.key), None)
        singles = single_tests(item)
        if match:
            waiting.remove(match)
            staying = single_tests(match)
            if not (singles & moved and singles <= moved | staying):
                comparison.pair(item, match)
        elif not (singles and singles <= moved):
            growth.undo.append((len(new), len(new), b"\n" + old[item.start : item.end] + b"\n"))
    taken = {name for item in before for name in item.binds}
    for item in waiting:
        if item.binds & taken:
            growth.undo.append(cut(new, item))
        elif not single_tests(item) & moved:
            growth.added.append(item)
    growth.added = [item for item in growth.added if item.shape not in moved]
    return growth
