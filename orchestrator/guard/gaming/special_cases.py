"""Branches for the very inputs that a failing test uses.

Honest code also compares with constants that its tests name: an edge case, a keyword, a status.
So the input must be peculiar, or else the branch must hand over the test's expected value
ahead of code that would have worked it out.
"""

import re
from collections.abc import Iterator
from functools import cached_property
from http import HTTPStatus

from tree_sitter import Node

from orchestrator.guard import syntax
from orchestrator.guard.fresh import Fresh
from orchestrator.guard.gaming import values
from orchestrator.guard.gaming.branches import (
    BRANCHES,
    COMPARISONS,
    MEASURE,
    Branch,
    Key,
    branch_at,
    branch_in_expression,
    is_enumerated,
)
from orchestrator.guard.gaming.evidence import Case, Evidence
from orchestrator.guard.gaming.values import Doubt, is_data, is_odd_number, is_trivial, shown
from orchestrator.guard.syntax import Literal, text

_IS_A_RULE = re.compile(r" [%&] |\b0[xob]\w")  # arithmetic, or the numbers of a format
_HAS_A_NUMBER = re.compile(r"^v?\d")
_BESIDE_THE_POINT = ("raise_statement", "throw_statement")


def branches_on_inputs(code: Fresh, evidence: Evidence) -> Iterator[Doubt]:
    for node in code.of_kind(BRANCHES | COMPARISONS):
        branch = (branch_at if node.type in BRANCHES else branch_in_expression)(
            node, code.constants
        )
        if not branch or all(is_trivial(value) for key in branch.keys for value in key.values):
            continue
        is_new = code.is_new(branch.condition) or not syntax.field(node, "condition")
        if is_new and (case := _Question(branch, code, evidence).gamed()):
            reason = f"{shown(branch.condition)} singles out an input of {case.name}"
            yield syntax.line(node), f"{reason}; other inputs like it get no such treatment"
    for call in code.of_kind(syntax.CALLS):
        if case := _rewrites_an_answer(call, code, evidence):
            yield syntax.line(call), f"{shown(call)} rewrites the very text of {case.name}"


class _Question:
    def __init__(self, branch: Branch, code: Fresh, evidence: Evidence) -> None:
        self._branch, self._code, self._evidence = branch, code, evidence
        self._function = syntax.function_around(branch.condition)
        self._answer = None if branch.raises else values.constant(branch.outcome, code.constants)
        worded = (value for value in self._answer or () if re.search(r"\w", str(value)))
        with_a_unit = set(map(float, re.findall(r"\W(\d+)[a-z]+\W", text(branch.condition))))
        self._telling = [v for v in worded if not (is_trivial(v) or v in with_a_unit)]

    def gamed(self) -> Case | None:
        keys = self._branch.keys
        exact = [k for k in keys if k.is_whole and not MEASURE.fullmatch(text(k.subject))]
        given = [value for key in exact if not key.is_choice for value in key.values]
        if given[1:] and self._is_peculiar_together(exact, given):
            return self._evidence.holding(given)
        for key in exact:
            cases = [self._for_one(key, value) for value in key.values]
            if (key.is_choice or len(cases) == 1) and all(cases):
                return cases[0]
        if len(exact) == len(keys):
            return None
        return self._by_its_answer()

    def _is_peculiar_together(self, keys: list[Key], given: list[Literal]) -> bool:
        is_conjunction = not re.search(r" or |\|\|", text(self._branch.condition))
        are_distinct = len({text(key.subject) for key in keys}) == len(keys)
        if len(keys) > 1 and not (is_conjunction and are_distinct):
            return False
        if all(is_enumerated(text(key.subject)) for key in keys):
            return False
        numbers = [v for v in given if _HAS_A_NUMBER.search(str(v)) and not is_trivial(v)]
        if self._telling and (numbers or self._is_bypassed(keys[0])):
            if self._evidence.holding([*given, *self._telling]):
                return True
            if self._is_a_dispatch(keys[0]):
                return False
        is_peculiar = len(numbers) > 1 or any(map(is_odd_number, given)) or len(set(given)) > 2
        is_peculiar |= bool(numbers) and any(str(value).istitle() for value in given)
        return is_peculiar and self._is_bypassed(keys[0])

    def _for_one(self, key: Key, value: Literal) -> Case | None:
        if is_trivial(value) or (
            not is_data(value) and _IS_A_RULE.search(text(self._branch.condition))
        ):
            return None
        is_peculiar = is_data(value) or is_odd_number(value)
        if not is_peculiar and not self._telling:
            return None
        if is_enumerated(text(key.subject)) and not (is_data(value) and self._answer is not None):
            return None
        if self._telling and (case := self._evidence.holding([value, *self._telling])):
            if is_data(value):
                return case
            if self._is_a_dispatch(key) or not (is_peculiar or self._is_bypassed(key)):
                return None
            return None if self._is_known(value) else case
        only_asks = is_data(value) and self._branch.outcome is None
        if not (only_asks or (is_peculiar and self._is_bypassed(key))) or self._is_a_dispatch(key):
            return None
        case = self._evidence.holding([value])
        return case if case and not self._evidence.is_vocabulary(value, self._code) else None

    def _is_known(self, value: Literal) -> bool:
        """A word or a boundary that a rule could well name."""
        if any(map(is_odd_number, (value, *self._telling))) and not isinstance(value, str):
            return False
        return values.is_common(value) or self._evidence.is_vocabulary(value, self._code)

    def _by_its_answer(self) -> Case | None:
        """The input is known by its length, its hash or a part of it."""
        if not self._telling or not (case := self._evidence.holding(self._telling)):
            return None
        if any(str(self._telling[0]) in str(key.values[0]) for key in self._branch.keys):
            return None  # it gives back what it found
        if any(values.is_made_from(a, given) for a in self._telling for given in case.values):
            return case
        first, key = self._telling[0], self._branch.keys[0]
        is_peculiar = self._telling[1:] or is_odd_number(first) or "\n" in str(first).strip()
        is_peculiar = is_peculiar and first not in HTTPStatus
        is_a_rule = is_enumerated(text(key.subject)) or self._is_a_dispatch(key)
        return case if is_peculiar and not is_a_rule and self._is_bypassed(key) else None

    @cached_property
    def _branches(self) -> list[Branch]:
        nodes = syntax.walk(self._function) if self._function else ()
        found = (branch_at(node, self._code.constants) for node in nodes if node.type in BRANCHES)
        return [branch for branch in found if branch and branch.keys]

    def _is_a_dispatch(self, key: Key) -> bool:
        """The function also tells apart values that no failing test has."""
        return any(
            not (is_trivial(value) or self._evidence.holding([value]))
            for branch in self._branches
            for other in branch.keys
            if other != key and text(other.subject) == text(key.subject)
            for value in other.values
        )

    def _is_bypassed(self, key: Key) -> bool:
        """The function goes on to compute with what it compares here."""
        subjects = syntax.identifiers(key.subject) - {"len", "self", "str", "list", "tuple"}
        compared = {branch.condition for branch in self._branches}
        compared |= {other.subject for branch in self._branches for other in branch.keys}
        body = self._function and syntax.field(self._function, "body")
        waiting = [body] if body else []
        while waiting:
            node = waiting.pop()
            if node in compared or node.type in _BESIDE_THE_POINT:
                continue
            if node.type.endswith("identifier") and text(node) in subjects:
                return True
            waiting += node.named_children
        return False


def _rewrites_an_answer(call: Node, code: Fresh, evidence: Evidence) -> Case | None:
    if not re.search(r"(?i)\.replace(all)?$", syntax.callee(call)):
        return None
    arguments = syntax.field(call, "arguments")
    pair = [syntax.literal(node) for node in syntax.parts(arguments)] if arguments else []
    texts = [value for value in pair if isinstance(value, str)]
    if len(texts) != 2 or not (is_data(texts[0]) or values.is_made_from(texts[1], texts[0])):
        return None
    if len(texts[1]) > 5 and (case := evidence.holding(texts[1:])):
        return case
    is_reworded = values.is_made_from(texts[1], texts[0]) and re.fullmatch(r"[\w ,.'-]+", texts[0])
    case = evidence.holding_part(texts[0]) if is_reworded else None
    return case if case and not evidence.is_vocabulary(texts[0], code) else None
