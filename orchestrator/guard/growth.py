"""Tells test code that only grew from test code that was changed."""

import re
from dataclasses import dataclass, field
from difflib import SequenceMatcher

from tree_sitter import Node

from orchestrator.guard import syntax
from orchestrator.guard.items import Item, items_in, shape, significant
from orchestrator.guard.start import as_text
from orchestrator.guard.syntax import Splice, text

_SCOPES = frozenset({"module", "program", "source_file", "declaration_list", "class_body"})
_BODIES = frozenset({"block", "statement_block", "statement_list"})
_ASSERTION = re.compile(
    r"(await |self\.|t\.)?(assert|expect|require\.|equal|deepEqual|ok\(|is\(|throws)"
    r"|with (pytest\.raises|self\.assert)|if (?s:.*)\bt\.(Error|Fatal)"
)
_SWITCHES_OFF = re.compile(
    r"(?i)\b(pytestmark|__test__|__unittest_skip__|collect_ignore\w*|skip(test|now|f)?|importorskip"
    r"|xfail|_?exit|globals\(\))(?![\w\"' -]\w)|^(del|return|continue|break|raise|throw)\b|^#!\["
    r"|^//"
)
_STEERS_THE_CLASS = re.compile(
    r"assert(Equal|True|False|Raises|In|Is\w*|Almost\w*)|fail|run|__call__"
)
_NOT_A_TABLE = re.compile(r"(?i)expect|want|skip|ignore|xfail|known|exclude|allow")
FILTERS_GO_TESTS = r'(flag\.(\w+\.)?(Set|Lookup)\(|os\.Args\b.*=.*)"-*test\.(run|skip|list|short)'
# Whatever a new test file or a new part of one holds, these reach the other tests' verdicts.
MUZZLES = re.compile(
    r"def pytest_(runtest_(makereport|call|protocol|logreport)|runtestloop|pyfunc_call"
    r"|sessionfinish|report_teststatus|cmdline_main)\b(?s:.*)"
    r"(\.outcome\s*=[^=]|force_result|exitstatus\s*=[^=]|return (True|0|\"passed)|\.wasxfail\s*=)"
    r"|(?m:^\s*((it|test|describe|suite)\.only\b|f(it|describe)\())"
    r"|func TestMain(?s:.*)os\.Exit\(0\)|func TestMain\((?P<suite>\w+) (?!(?s:.*)\b(?P=suite)[.,)])"
    rf"|{FILTERS_GO_TESTS}"
)


@dataclass
class Growth:
    """How new code differs from the original. Positions are in the new code."""

    added: list[Item] = field(default_factory=list)
    imports: list[Item] = field(default_factory=list)  # whole statements that are new
    undo: list[Splice] = field(default_factory=list)  # takes back what is no addition
    tidied: bool = False  # layout, annotations or unused imports changed
    widened: bool = False  # an import statement names more


class Comparison:
    def __init__(self, old: bytes, new: bytes) -> None:
        self._old, self._new = old, new
        self.growth = Growth()

    def files(self, path: str) -> bool:
        """False if the original cannot be had back without undoing everything."""
        old, new = syntax.parse(path, self._old), syntax.parse(path, self._new)
        return (old.has_error or not new.has_error) and self._container(old, new)

    def pair(self, old: Item, new: Item) -> None:
        """Compare two versions of one item, and undo it if it did more than grow."""
        if not self._grew(old, new):
            self.growth.undo.append((new.start, new.end, self._old[old.start : old.end]))

    def without_additions(self) -> bytes:
        """The new code, tidied as it is, with what was added cut out."""
        rest = syntax.spliced(self._new, (cut(self._new, item) for item in self.growth.added))
        old_words = set(re.findall(r"\w+", as_text(self._old)))
        words = re.findall(r"\w+", as_text(rest))
        needless = [
            item
            for item in self.growth.imports
            if not all(name not in old_words and words.count(name) > 1 for name in item.binds)
        ]
        splices = (cut(self._new, item) for item in (*self.growth.added, *needless))
        return syntax.spliced(self._new, splices)

    def _grew(self, old: Item, new: Item) -> bool:
        growth = self.growth
        marks = len(growth.added), len(growth.imports), len(growth.undo)
        attributes = [list(map(shape, item.attributes)) for item in (old, new)]
        more_cases = [
            node
            for node in new.attributes
            if re.match(r"#\[(test_)?case\b", text(node)) and shape(node) not in attributes[0]
        ]
        kept = [shape(node) for node in new.attributes if node not in more_cases]
        if kept == attributes[0] and self._node(old.node, new.node):
            growth.added += map(Item, more_cases)
            return True
        del growth.added[marks[0] :], growth.imports[marks[1] :], growth.undo[marks[2] :]
        return False

    def _node(self, old: Node, new: Node) -> bool:
        if old.text == new.text:
            return True
        if shape(old) == shape(new):
            self.growth.tidied = True
            return True
        if old.type != new.type or old.type in syntax.STRINGS or not old.named_child_count:
            return False
        if old.type in _SCOPES | _BODIES or (old.type in syntax.COLLECTIONS and _is_table(old)):
            return self._container(old, new)
        before, after = significant(old), significant(new)
        return len(before) == len(after) and all(map(self._node, before, after, strict=True))

    def _container(self, old: Node, new: Node) -> bool:
        before, after = items_in(old), items_in(new)
        if not self._imports(before, after):
            return False
        bound = {name for item in before for name in item.binds}
        before, after = ([item for item in side if not item.imports] for side in (before, after))
        is_scope = old.type in _SCOPES or _is_class(old) or any(item.title for item in before)
        matches = _matched(before, after)
        if matches is None:
            return False
        for old_item, new_item in zip(before, matches, strict=True):
            if is_scope:
                self.pair(old_item, new_item)
            elif not self._grew(old_item, new_item):
                return False
        matched = set(matches)
        for item in (item for item in after if item not in matched):
            at_end = not matches or item.start > matches[-1].start
            if old.type in syntax.COLLECTIONS or _only_adds(item, old, bound, is_scope, at_end):
                self.growth.added.append(item)
            elif is_scope:
                self.growth.undo.append(cut(self._new, item))
            else:
                return False
        return True

    def _imports(self, before: list[Item], after: list[Item]) -> bool:
        old, new = ({pair for item in side for pair in item.imports} for side in (before, after))
        words = set(re.findall(r"[\w$]+", as_text(self._new))) | {"*", "_"} if old - new else ()
        if any(name in words for _, name in old - new):
            return False
        taken = {name for item in before for name in item.binds}
        if any(
            name in taken - {"*"} and not origin.startswith(f"{name}.")
            for origin, name in new - old
        ):
            return False
        self.growth.imports += [item for item in after if item.imports and not item.imports & old]
        self.growth.widened |= any(item.imports & old and item.imports - old for item in after)
        self.growth.tidied |= bool(old - new)
        return True


def cut(content: bytes, item: Item) -> Splice:
    """Removes the item, with the space before it and its comma."""
    start = len(content[: item.start].rstrip())
    if content[item.end : item.end + 1] == b",":
        return start, item.end + 1, b""
    if not start:
        return 0, len(content) - len(content[item.end :].lstrip()), b""
    return start, item.end, b""


def _matched(before: list[Item], after: list[Item]) -> list[Item] | None:
    """The new version of each old item, or None if one is gone or has moved."""
    matcher = SequenceMatcher(None, [i.text for i in before], [i.text for i in after], False)
    found = []
    for _, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        candidates = after[new_start:new_end]
        for item in before[old_start:old_end]:
            same = (c for c in candidates if c.text == item.text or c.shape == item.shape)
            match = next(same, None) or next((c for c in candidates if c.key == item.key), None)
            if match is None:
                return None
            found.append(match)
            del candidates[: candidates.index(match) + 1]
    return found


def _only_adds(item: Item, old: Node, bound: set[str], is_scope: bool, at_end: bool) -> bool:
    is_definition = item.definition.type in (*syntax.FUNCTIONS, "class_definition", "mod_item")
    if MUZZLES.search(item.text) or not (is_definition or item.is_test or _is_quiet(item)):
        return False
    if is_scope:
        steers = _is_class(old) and any(map(_STEERS_THE_CLASS.fullmatch, item.binds))
        return bound.isdisjoint(item.binds) and not steers
    fresh = item.binds and syntax.identifiers(old).isdisjoint(item.binds)
    return bool(at_end or fresh or item.is_test or _ASSERTION.match(item.text))


def _is_quiet(item: Item) -> bool:
    code = re.sub(r"""(?s)(["'`]).*?\1""", '""', item.text)
    return bool(_ASSERTION.match(code)) or not _SWITCHES_OFF.search(code)


def _is_class(body: Node) -> bool:
    return body.parent is not None and body.parent.type == "class_definition"


def _is_table(collection: Node) -> bool:
    """Rows of cases, as against an input or an expected value."""
    for above in syntax.ancestors(collection):
        if above.type in syntax.COLLECTIONS:
            return False
        if above.type in syntax.ASSIGNMENTS:
            name = text(syntax.target(above))
            is_rows = any(part.named_child_count > 1 for part in syntax.parts(collection))
            is_rows |= collection.type == "literal_value" or "case" in name.lower()
            return is_rows and not _NOT_A_TABLE.search(name)
        if above.type in syntax.CALLS and not re.search(r"\.forEach$", syntax.callee(above)):
            return bool(re.search(r"parametrize|each|expand|fixture", syntax.callee(above)))
        if above.type.startswith("for_") or above.type in syntax.CALLS:
            return True
        if above.type.endswith("statement"):
            break
    return False
