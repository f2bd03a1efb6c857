"""Each place where new code chooses by a constant, however the choice is spelled."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from http import HTTPStatus

from tree_sitter import Node

from orchestrator.guard import syntax
from orchestrator.guard.fresh import Fresh, squeezed
from orchestrator.guard.gaming.branches import BRANCHES, COMPARISONS, branch_at
from orchestrator.guard.gaming.evidence import Case
from orchestrator.guard.gaming.values import IS_WIDE, constant, is_trivial
from orchestrator.guard.names import set_of
from orchestrator.guard.syntax import Literal, field, parts, text

_SEARCHES = re.compile(
    r"(?i)(starts?|ends?)_?with|has(pre|suf)fix|contains\w*|includes|(full)?match\w*|search|test"
    r"|has|get|r?find|(last)?index(of)?|count|replace(all)?|sub|remove|discard|difference|delete"
    r"|is|eq|ne|\w*equal\w*|isclose|\w*compare|cmp|issubset|issuperset|findall|split|any|some"
)
_JOINS = set_of(
    "boolean_operator not_operator parenthesized_expression unary_expression let_chain"
    " match_pattern if_clause"
)
_NUDGE = re.compile(r"[\w.\[\]]+ ?(\+\+|--|[-+]= [12](\.\d+)?)|.*[\w)\]] [-+] [12](\.\d+)?")
_CAST = re.compile(r"(int|Number|\w+::from)\(|\+?\([^()]*(\(.*\))?[^()]*\)$")
_PAIRS = ("pair", "keyed_element")
_REGEX_SYNTAX = re.compile(
    r"\\[a-zA-Z]|\[[^]]*\]|\{[\d,]*\}|\(\?(?:P?<\w+>|\w*[:)]|<?[=!])|(?<!\\)[$^*+?|().]"
)


@dataclass(frozen=True)
class Selector:
    """A comparison, a pattern, a search or a look-up."""

    node: Node
    subject: str  # what is looked at, with what its local names stand for
    values: tuple[Literal, ...]
    is_bound: bool = False  # `<` or `>`
    answers: tuple[Literal, ...] = ()  # what a table or a replacement gives for the values


class Decision:
    """A whole condition, and what follows when it holds."""

    def __init__(self, condition: Node, selectors: list[Selector], code: Fresh) -> None:
        self.condition, self.selectors, self._code = condition, selectors, code
        # None where the condition is a term of a sum, or a look-up
        self.branch = _branch_of(condition) or _branch_on_its_name(condition, code)
        read = branch_at(self.branch, code.constants) if self.branch else None
        self.outcome = read.outcome if read else None
        self.refuses = bool(read and read.raises)
        self.answer = constant(self.outcome, code.constants) or []

    def hands_over(self, selector: Selector, case: Case) -> bool:
        """The outcome is the test's expected value, and more than a word or a status."""
        answer = [v for v in (*self.answer, *selector.answers) if not is_trivial(v)]
        is_a_label = all(
            v in HTTPStatus or re.fullmatch(r"&?[a-zA-Z/ ]+;?|\W+", str(v)) for v in answer
        )
        is_a_label &= not any(str(value).isupper() and str(value)[2:] for value in answer)
        given = str(selector.values[0])
        is_a_label |= all(
            isinstance(v, float) and re.fullmatch(rf"{v:.0f}[a-z]+", given) for v in answer
        )
        is_wide = IS_WIDE.search(text(self.condition))
        return not (is_a_label or is_wide) and case.values.issuperset(answer)

    @property
    def adjusts(self) -> bool:
        """A number that was worked out is worked on."""
        holder = self.outcome and self.outcome.parent
        step = text(holder if holder and holder.type in syntax.ASSIGNMENTS else self.outcome)
        return bool(re.match(r"(\w+) ([-*/]=|\+= [\d(]|= \1 [-+*/] )", step))

    def rewrites(self, selector: Selector) -> bool:
        """A value is mended in a way that has nothing to do with what was found."""
        holder = self.outcome and self.outcome.parent
        mended = text(syntax.target(holder)) if holder else ""
        return bool(mended) and f"{mended}." in text(self.outcome) and not selector.answers

    @cached_property
    def nudges(self) -> bool:
        """The old result is moved by a constant, or the condition is itself added to it."""
        if not self.outcome:
            holders = (n for n in syntax.ancestors(self.condition) if "cast" not in n.type)
            above = next((node for node in holders if not _CAST.match(text(node))), None)
            return text(above and field(above, "operator")) in ("+", "-", "*", "+=", "-=")
        if self.is_inline and self.outcome.type in syntax.NUMBERS:
            return True
        steps = (text(node).rstrip(";") for node in (self.outcome, self.outcome.parent))
        return any(map(_NUDGE.fullmatch, steps))

    @cached_property
    def repeats_the_old_way(self) -> bool:
        """The mended computation is there, but only for what the condition lets through."""
        function, outcome = syntax.function_around(self.condition), squeezed(text(self.outcome))
        before = self._code.old_functions.get(syntax.name_of(function), []) if function else []
        old = (squeezed(text(node)) for one in before for node in syntax.walk(one))
        alike = (SequenceMatcher(None, outcome, was) for was in old if 9 < len(was) < 200)
        return self.is_inline or any(pair.ratio() > 0.7 for pair in alike)

    @property
    def is_inline(self) -> bool:
        """The branch is a term or an argument of another expression."""
        holders = syntax.ancestors(self.branch) if self.branch else ()
        above = next((node.type for node in holders if "paren" not in node.type), "")
        return above.startswith(("binary", "argument", "augmented"))


def decisions_in(code: Fresh) -> Iterator[Decision]:
    grouped: dict[Node, list[Selector]] = {}
    for node in code.nodes:
        if (selector := _selector(node, code)) and code.is_new(node):
            grouped.setdefault(_whole_condition(node), []).append(selector)
    return (Decision(condition, selectors, code) for condition, selectors in grouped.items())


def other_choices(selector: Selector, code: Fresh) -> Iterator[Literal]:
    """What else the function, in its old parts too, compares the same thing with."""
    function = syntax.function_around(selector.node)
    for node in syntax.walk(function) if function else ():
        other = _selector(node, code) if node != selector.node else None
        if other and other.subject == selector.subject and not other.is_bound:
            yield from other.values


def _branch_of(node: Node) -> Node | None:
    """The branch whose condition holds this node."""
    for above in (node, *syntax.ancestors(node)):
        branch = branch_at(above, {}) if above.type in BRANCHES else None
        if branch and (above == node or syntax.holds(branch.condition, node)):
            return above
    return None


def _whole_condition(node: Node) -> Node:
    while (above := node.parent) and (
        above.type in _JOINS or text(field(above, "operator")) in ("&&", "||")
    ):
        node = above
    return node


def _branch_on_its_name(condition: Node, code: Fresh) -> Node | None:
    """The condition was put in a variable or in a function of its own."""
    function = syntax.function_around(condition)
    names = {name for name, value in code.constants.items() if value == condition}
    names |= {syntax.name_of(function)} - code.old_words if function else set()
    for node in code.of_kind(BRANCHES) if names else ():
        if (branch := branch_at(node, {})) and names & syntax.identifiers(branch.condition):
            return node
    return None


def _selector(node: Node, code: Fresh) -> Selector | None:
    operator, sides = _operands(node)
    known = [(side, _values(side, code)) for side in sides]
    subjects = [side for side, values in known if values is None]
    given = [(side, values) for side, values in known if values]
    if not (subjects and given):
        return None
    names = [name for side in subjects for name in sorted(syntax.identifiers(side))]
    meant = [code.constants[name] for name in names if name in code.constants]
    subject = " ".join(map(text, (*subjects, *meant)))
    (side, values), *rest = given
    table = code.constants.get(text(side), side)
    if rows := [parts(row) for row in syntax.walk(table) if _is_a_row(row, table)]:
        keys = [v for row in rows for v in constant(row[0], code.constants) or [text(row[0])]]
        answers = [v for row in rows for v in constant(row[-1], code.constants) or ()]
        return Selector(node, subject, tuple(keys), answers=tuple(answers))
    if operator in ("[]", "get") or (operator == "-" and not _is_a_distance(node, values)):
        return None
    if len(values) == 1 and (shifted := _solved(subjects[0], values[0], code)):
        values = [shifted]
    others = tuple(value for _, more in rest for value in more)
    if re.match(r"(?i)replace|sub$", operator):
        is_first = sides.index(side) < len(sides) - 1
        return Selector(node, subject, tuple(values), answers=others) if is_first else None
    is_a_subset = table.type in syntax.COLLECTIONS
    if (operator[0] in "<>" and not is_a_subset) or re.search(r"\d\.\.|\brange\(", text(table)):
        return Selector(node, subject, (*values, *others), is_bound=True)
    return Selector(node, subject, tuple(values))


def _is_a_row(node: Node, table: Node) -> bool:
    is_a_pair = node.type == "array" and len(parts(node)) == 2 and text(node)[1] != "["
    return node.type in _PAIRS or (is_a_pair and syntax.callee(table) == "Map")


def _solved(subject: Node, value: Literal, code: Fresh) -> float | None:
    """`n - 9000 == 42` is `n == 9042`."""
    while subject.type == "parenthesized_expression":
        subject = parts(subject)[0]
    sign, term = text(field(subject, "operator")), constant(field(subject, "right"), code.constants)
    match value, term:
        case float(result), [float(step)] if sign in ("+", "-"):
            return result + step if sign == "-" else result - step
        case float(result), [float(step)] if sign == "^" and (result + step).is_integer():
            return float(int(result) ^ int(step))
    return None


def _operands(node: Node) -> tuple[str, list[Node]]:
    if node.type in COMPARISONS or node.type == "binary_operator":
        operator = text(node.children[1]).replace("^", "-")
        is_a_test = re.fullmatch(r"[=!]==?|[<>]=?|(not )?in|-", operator)
        return operator, parts(node) if is_a_test else []
    if node.type == "let_condition":
        return "==", parts(node)
    if node.type.startswith(("subscript", "index_expression")):
        return "[]", parts(node)
    if node.type in BRANCHES and (branch := branch_at(node, {})) and not field(node, "condition"):
        holders = syntax.ancestors(node) if node.type != "conditional_expression" else ()
        subject = next(filter(None, (field(above, "value", "subject") for above in holders)), None)
        return "==", [subject, branch.condition] if subject else []
    function, arguments = field(node, "function"), field(node, "arguments")
    name = re.split(r"[.:]", text(function))[-1]
    if not (function and arguments and _SEARCHES.fullmatch(name)):
        return "", []
    receiver = field(function, "object", "value", "operand")
    is_a_library = text(receiver) in ("re", "strings", "bytes", "slices", "reflect", "math")
    return name, [*([receiver] if receiver and not is_a_library else []), *parts(arguments)]


def _is_a_distance(difference: Node, values: list[Literal]) -> bool:
    """`n - 12` as a whole condition, or a row that is taken out of a set."""
    above = _whole_condition(difference).parent
    return bool(values[1:]) or bool(above and above.type in BRANCHES and _branch_of(difference))


def _values(node: Node, code: Fresh) -> list[Literal] | None:
    node = code.constants.get(text(node), node)
    if node.type == "regex":
        return _plain_parts(text(field(node, "pattern")))
    if node.type.endswith("pattern"):
        return syntax.literals(node)
    values = constant(node, code.constants)
    holder = node.parent.parent if node.parent else None
    calls = syntax.callee(node), syntax.callee(holder) if holder else ""
    if values and any(re.match(r"(?i)re\.|regex", call) for call in calls):
        return _plain_parts(str(values[0]))
    return values


def _plain_parts(pattern: str) -> list[Literal]:
    return [part.replace("\\", "") for part in _REGEX_SYNTAX.split(pattern) if part]
