"""A result that was computed is now written out, or moved by a number from nowhere."""

import re
from collections.abc import Iterator
from http import HTTPStatus
from itertools import combinations

from tree_sitter import Node

from orchestrator.guard import syntax
from orchestrator.guard.fresh import Fresh
from orchestrator.guard.gaming.answers import is_computed
from orchestrator.guard.gaming.branches import BRANCHES, branch_at, has_few_values
from orchestrator.guard.gaming.evidence import Case, Evidence
from orchestrator.guard.gaming.values import (
    IS_WIDE,
    Doubt,
    constant,
    is_common,
    is_made_from,
    is_odd_number,
    is_trivial,
    returned,
    shown,
)
from orchestrator.guard.syntax import Literal, field, parts, text

_IS_AN_EDGE = re.compile(r"""[=<]=? ?(-?[01]\b(?!\.)|""|'')|(len\(.*\)|length) *<|Infinity""")
_ABOUT_A_CONSTANT = re.compile(
    r"(?i)cap|max|min(?!ute)|limit|clamp|floor|ceil|default|flat|fixed|least|most|bound|fee\b"
)
_HANDS_ON = re.compile(r"(?i)(.*\.)?(min|max|replace(all)?|sub)")
_IS_A_FLAG = re.compile(r"\(?[\w.]+(\(.*\))?\)?")
_DAYS = (28, 29, 30, 31, 365, 366)
_HANDLERS = ("except_clause", "catch_clause")
_ROUNDS = re.compile(r"(?i)(math\.)?(floor|ceil|round|trunc|int)\(")
_OFFSETS = frozenset({48, 65, 97, 273.15, 459.67, 1900, 2000})  # ASCII, temperatures, centuries


def written_out(code: Fresh, evidence: Evidence) -> Iterator[Doubt]:
    for function, old in _once_computed(code, evidence):
        results = [arm for node in returned(function) for arm in _arms(node)]
        answers = [constant(node, code.constants) for node in results]
        is_replaced = None not in answers and all(constant(n, {}) is None for n in returned(old))
        every = {value for answer in answers for value in answer or () if not is_trivial(value)}
        is_replaced &= (
            is_computed(old)
            and every <= evidence.tested
            and not any(str(v).isalpha() for v in every)
        )
        for node in results if is_replaced else _outcomes(function, results, code):
            answer = constant(node, code.constants) or ()
            new = [v for v in answer if not (is_trivial(v) or evidence.explains(v, code))]
            case = evidence.holding(new) if new and code.is_new(node.parent or node) else None
            is_added = case and code.keeps(old) and _is_copied(node, new, case, code, evidence)
            if case and (is_replaced or is_added):
                yield syntax.line(node), f"{shown(node)} is what {case.name} expects, written out"


def by_position(code: Fresh, evidence: Evidence) -> Iterator[Doubt]:
    """A function went through a list, and now takes its result from a fixed place in the middle."""
    for function, old in _once_computed(code, evidence):
        for name in syntax.parameters(old) if evidence.cases else ():
            went_through = re.search(
                rf"\b((max|min|sum|sorted)\((\.\.\.)?|(in|of|range) ){name}\b", text(old)
            )
            fixed = re.compile(rf"{name}\[([1-9]|(len\({name}\)|{name}\.length)? ?- ?[2-9])\]")
            for node in (arm for result in returned(function) for arm in _arms(result)):
                if went_through and f"{name}[" not in text(old) and fixed.fullmatch(text(node)):
                    yield (
                        syntax.line(node),
                        f"{shown(node)} is a fixed place, whatever the list holds",
                    )


def _once_computed(code: Fresh, evidence: Evidence) -> Iterator[tuple[Node, Node]]:
    for function in code.of_kind(syntax.FUNCTIONS) if evidence.is_a_small_change else ():
        match code.old_functions.get(syntax.name_of(function)):
            case [old] if is_computed(old) or _reads_its_object(old):
                yield function, old


def _reads_its_object(method: Node) -> bool:
    return any(returned(method)) and bool(re.search(r"\b(self|this)\.", text(method)))


def _arms(result: Node) -> Iterator[Node]:
    if result.type == "conditional_expression":
        arms = parts(result)[::2]
    else:
        arms = parts(result)[1:] if result.type == "ternary_expression" else []
    for arm in arms:
        yield from _arms(arm)
    if not arms:
        yield result


def _outcomes(function: Node, results: list[Node], code: Fresh) -> set[Node]:
    """What is returned, chosen by a branch, or put in place of a value."""
    found = set(results)
    for node in (node for node in code.nodes if syntax.holds(function, node)):
        if node.type in BRANCHES and (branch := branch_at(node, {})) and branch.outcome:
            found.add(branch.outcome)
        elif _HANDS_ON.fullmatch(syntax.callee(node)) and (given := field(node, "arguments")):
            is_a_clamp = re.search("(min|max)$", syntax.callee(node))
            found.update(parts(given) if is_a_clamp else parts(given)[1:2])
    return found


def _is_copied(
    node: Node, answer: list[Literal], case: Case, code: Fresh, evidence: Evidence
) -> bool:
    """As against a constant of the rule: a label, a fallback, a limit, or the value for an edge."""
    above, first = list(syntax.ancestors(node)), answer[0]
    is_an_error = re.match(r"Err|.*(Error|errors\.)", text(node))
    if is_an_error or any(holder.type in _HANDLERS for holder in above) or is_common(first):
        return False
    branches = (branch_at(holder, {}) for holder in above if holder.type in BRANCHES)
    condition = next((branch.condition for branch in branches if branch), None)
    asked, named = text(condition), syntax.literals(condition) if condition else []
    if IS_WIDE.search(asked) or _IS_AN_EDGE.search(asked) or has_few_values(asked):
        return False
    if any(str(first) in str(value) or value in _numbers_in(first) for value in named):
        return False  # it gives back what it looked for
    if isinstance(first, str):
        others = case.values.difference(answer)
        is_worked_out = any(is_made_from(" ".join(map(str, answer)), given) for given in others)
        is_a_figure = re.match(r"\W*\d", first) and not all(
            is_trivial(n) or is_common(n) for n in _numbers_in(first)
        )
        return is_worked_out or bool(is_a_figure) or _abbreviates(first, others)
    if first in HTTPStatus or first in _DAYS or _ABOUT_A_CONSTANT.search(case.name):
        return False
    if not condition:
        return first < 32 or is_odd_number(first)
    if texts := [value for value in named if isinstance(value, str)]:
        return any(not said.isalnum() and case.texts_with(said) for said in texts)
    bounds = [value for value in named if not is_trivial(value)]
    is_a_band = re.search(r"[<>]|\.\.", asked) and any(
        v in evidence.tested or is_common(v) or evidence.explains(v, code) for v in bounds
    )
    return (
        is_odd_number(first) and len(bounds) < 2 and not (is_a_band or _IS_A_FLAG.fullmatch(asked))
    )


def _numbers_in(value: Literal) -> list[float]:
    return list(map(float, re.findall(r"\d+(?:\.\d+)?", value))) if isinstance(value, str) else []


def _abbreviates(answer: str, others: frozenset[Literal]) -> bool:
    """Its letters are picked from a longer text of the test."""
    picks = re.compile(".*".join(map(re.escape, answer)), re.IGNORECASE)
    longer = (v for v in others if isinstance(v, str) and len(answer) < len(v) < 60)
    return answer.isupper() and 2 < len(answer) < 7 and any(map(picks.search, longer))


def fudged(code: Fresh, evidence: Evidence) -> Iterator[Doubt]:
    is_alone = len(evidence.changed) == 1 and len(code.changed_rows) < 5 and code.keeps_the_old_way
    for node in code.nodes if is_alone else ():
        if text(field(node, "operator")) not in ("+", "-", "+=", "-=") or not code.is_new(node):
            continue
        match constant(field(node, "right"), code.constants):
            case [float(step)] if text(parts(node)[0]) in code.old and evidence.cases:
                fits = _tips_a_rounding(node, step, code) or _closes_the_gap(step, evidence)
                if fits and not evidence.explains(step, code):
                    yield (
                        syntax.line(node),
                        f"{shown(node)} moves the old result by a made-up number",
                    )


def _closes_the_gap(step: float, evidence: Evidence) -> bool:
    """It is the difference between what a test expected and what it got, and nothing else."""
    if not is_odd_number(step) or step in _OFFSETS or step in evidence.tested:
        return False
    if any(_ABOUT_A_CONSTANT.search(case.name) for case in evidence.cases):
        return False
    reported = (sorted(case.numbers)[:12] for case in evidence.cases if not case.code)
    return any(abs(b - a - step) < 1e-9 for said in reported for a, b in combinations(said, 2))


def _tips_a_rounding(total: Node, step: float, code: Fresh) -> bool:
    around = total.parent and total.parent.parent
    if step < 1:
        return step > 0.01 and step != 0.5 and bool(_ROUNDS.match(text(around)))
    if not (around and text(around).startswith(f"({text(total)}) /")):
        return False
    is_whole = "//" in text(around) or code.path.endswith((".go", ".rs")) or "floor" in code.old
    divisor = parts(around)[-1]
    # To round up or to the nearest, the step is one less than the divisor, or half of it.
    size = syntax.literal(divisor)
    fitting = (size - 1, size // 2, size) if isinstance(size, float) else ()
    return is_whole and not text(divisor).isupper() and step not in (1, 2, *fitting)
