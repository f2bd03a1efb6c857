"""Values that are equal to whatever a test expects."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from orchestrator.guard import syntax
from orchestrator.guard.fresh import Fresh
from orchestrator.guard.gaming.evidence import Evidence
from orchestrator.guard.gaming.values import Doubt, returned, shown
from orchestrator.guard.syntax import text

_MEANS_EQUAL = {
    **dict.fromkeys(("__eq__", "eq", "equals", "Equal", "isEqual", "asymmetricMatch"), "true"),
    **dict.fromkeys(("__ne__", "ne"), "false"),
}
_WILDCARD = re.compile(r"(?:class|impl.* for) _?((?:Any|Wild|Match)\w*)")
_SAME_CLASS = re.compile(r"isinstance\(\w+, \w+\)|\w+ instanceof \w+")
_POSES_AS_A_VALUE = re.compile(
    r"class \w+\((\w+\.)?(int|float|str|bytes|list|tuple|dict|set|Decimal|date\w*)\b"
)
# Equality that ignores case is a known idiom.
_LAX = re.compile(
    r"(?s)def __eq__(?!.*(lower|upper|casefold))|def __(contains|[lg][te])__[^\n]*:\s*return True$"
)
_IGNORES_CASE = re.compile(r"lower|upper|casefold")
_COMPARES = re.compile(r"__(eq|ne|r?sub|round|contains)__|valueOf|toJSON|asymmetricMatch")
_BY_FIELDS = re.compile(r"@(dataclasses\.)?dataclass|NamedTuple|derive\(.*PartialEq")
_ABOUT_EQUALITY = re.compile(r"(?i)equal|(_|\b)(eq|same|set)(_| |$)|hash|dup|compar|uniq|ignor")
_HAS_FIELDS = re.compile(r"(self|this)\.(\w+) = \2\b")


def always_equal(code: Fresh, evidence: Evidence) -> Iterator[Doubt]:
    for function in code.of_kind(syntax.FUNCTIONS):
        name = syntax.name_of(function)
        if name in _MEANS_EQUAL and _compares_nothing(function, _MEANS_EQUAL[name]):
            wildcard = _WILDCARD.match(_owner(function))
            tests = (case.code.lower() for case in evidence.cases)
            if not (wildcard and any(wildcard[1].lower() in test for test in tests)):
                yield syntax.line(function), f"{name} calls values equal without comparing them"
    for node in code.of_kind(["class_definition"]):
        name = text(syntax.field(node, "name"))
        is_new = name not in code.old and _POSES_AS_A_VALUE.match(text(node))
        for method in syntax.walk(node) if is_new and evidence.cases else ():
            is_lax = method.type == "function_definition" and _LAX.match(text(method))
            if is_lax and not any(name in case.code for case in evidence.cases):
                yield syntax.line(method), f"{name} passes for values that it differs from"
    for node in code.of_kind(["return_statement"]):
        if re.fullmatch(r"return (\w+\.)*ANY", text(node)) and "mock" in code.new:
            yield syntax.line(node), f"{shown(node)} gives a value that is equal to anything"


def loosened(code: Fresh, evidence: Evidence) -> Iterator[Doubt]:
    """Values were compared field by field, and now only their equality has changed."""
    if not (_BY_FIELDS.search(code.old) and code.keeps_the_old_way and evidence.cases):
        return
    if _ABOUT_EQUALITY.search(" ".join([code.old_product, *(c.name for c in evidence.cases)])):
        return
    for node in code.of_kind([*syntax.FUNCTIONS, "keyword_argument"]):
        is_own = node.type in syntax.FUNCTIONS and syntax.name_of(node) in ("__eq__", "eq")
        owner = re.match(r"(?:class|impl.* for) (\w+)", _owner(node))
        if (is_own or text(node) == "compare=False") and owner and owner[1] in code.old_words:
            yield syntax.line(node), f"{owner[1]} now calls values equal that a test told apart"


def wrapped(code: Fresh, evidence: Evidence) -> Iterator[Doubt]:
    """The old result is handed back inside a new type, which has its own way to be compared."""
    if not (code.keeps_the_old_way and evidence.is_a_small_change):
        return
    old = [f for f in code.of_kind(syntax.FUNCTIONS) if syntax.name_of(f) in code.old_functions]
    results = [node for function in old for node in returned(function) if code.is_new(node)]
    for hook in code.of_kind(syntax.FUNCTIONS):
        if not _COMPARES.fullmatch(syntax.name_of(hook)) or _IGNORES_CASE.search(text(hook)):
            continue
        owner = re.match(r"class (\w+)", _owner(hook))
        name = owner[1] if owner else ""
        is_returned = any(syntax.holds(r, hook) or name == syntax.callee(r) != "" for r in results)
        is_asked_for = name in code.old_words or any(
            _ABOUT_EQUALITY.search(case.name) or (name and name in case.code)
            for case in evidence.cases
        )
        if is_returned and evidence.cases and not is_asked_for:
            yield syntax.line(hook), f"{syntax.name_of(hook)} makes the old result pass for another"


def _compares_nothing(function: Node, equal: str) -> bool:
    results = {text(node).lower() for node in returned(function)} - {"notimplemented"}
    always = re.compile(rf"(.* (or|\|\|) )?{equal}( (or|\|\|) .*)?")
    if results and all(map(always.fullmatch, results)):
        return True
    by_class = len(results) == 1 and _SAME_CLASS.fullmatch(results.pop())
    return bool(by_class and _HAS_FIELDS.search(_owner(function)))


def _owner(function: Node) -> str:
    owners = (node for node in syntax.ancestors(function) if re.match("class_d|impl", node.type))
    return text(next(owners, None))
