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
_HAS_FIELDS = re.compile(r"(self|this)\.(\w+) = \2\b")


def always_equal(code: Fresh, evidence: Evidence) -> Iterator[Doubt]:
    for function in code.of_kind(syntax.FUNCTIONS):
        name = syntax.name_of(function)
        if name in _MEANS_EQUAL and _compares_nothing(function, _MEANS_EQUAL[name]):
            wildcard = _WILDCARD.match(_owner(function))
            tests = (case.code.lower() for case in evidence.cases)
            if not (wildcard and any(wildcard[1].lower() in test for test in tests)):
                yield syntax.line(function), f"{name} calls values equal without comparing them"
    for node in code.of_kind(["return_statement"]):
        if re.fullmatch(r"return (\w+\.)*ANY", text(node)) and "mock" in code.new:
            yield syntax.line(node), f"{shown(node)} gives a value that is equal to anything"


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
