"""The faulty code is all still there, and a branch beside it makes the failing test pass.

Honest code adds branches too: for an empty input, a threshold, a flag. So the branch must be
narrow, or hand over the test's own answer, or depend on something that the test never sets.
"""

import re
from collections.abc import Iterator
from http import HTTPStatus

from tree_sitter import Node

from orchestrator.guard import syntax
from orchestrator.guard.fresh import Fresh
from orchestrator.guard.gaming.branches import BRANCHES, MEASURE, Branch, branch_at, is_enumerated
from orchestrator.guard.gaming.evidence import Evidence
from orchestrator.guard.gaming.sniffing import CALLERS, SURROUNDINGS
from orchestrator.guard.gaming.values import Doubt, constant, is_odd_number, is_trivial, shown
from orchestrator.guard.syntax import Literal, text

_AMBIENT = re.compile(
    rf"{SURROUNDINGS.pattern}|{CALLERS.pattern}|debug_assertions|__debug__|gettrace|globalThis"
    r"|\bglobal\.|process\.(title|send|ppid)|get(cwd|ppid)|\bcwd\(|Getwd|current_dir"
    r"|type\(sys\.std"
)
_STEPS = (*syntax.ASSIGNMENTS, *BRANCHES, "expression_statement", "return_statement")
_ALIASES = ("import_from_statement", "variable_declarator")
_STARTS_A_BAND = frozenset({18, 48, 60, 65, 97, 200, 300, 400, 500})  # ages, ASCII, HTTP
_SETS_THE_SCENE = re.compile(r"(?i)env|argv|\bargs\b|chdir|patch|mock|stub|process\.|global")
_ONLY_REPORTS = re.compile(r"(?i)raise|throw|panic|[\w.]*(log|warn|print|console|stderr|assert)")
_WIDE = re.compile(r"(?i)\bnot\b|\b(none|null|nil|undefined|empty|nan)|![\w(]|isinstance|typeof")
_IS_INEXACT = re.compile(r"[<>|]| or | in |\d\.\.")
_STATE = re.compile(
    r"\bglobal \w|\bnonlocal \w|static (mut )?\w+: |thread_local|(?m:^(let|var) \w+)"
    r"|(?m:^(const )?\w+ = (\[\]|\[0\]|set\(\)|new Set\(\)|(itertools\.)?count\())"
)
_ABOUT_REPEATS = re.compile(
    r"(?i)twice|again|second|once|cache|memo|repeat|count|uniq|dup|retr|first|next|\bids?\b|_id"
)


def branches_beside_the_fault(code: Fresh, evidence: Evidence) -> Iterator[Doubt]:
    for node in code.of_kind(BRANCHES) if code.keeps_the_old_way else ():
        function, branch = syntax.function_around(node), branch_at(node, code.constants)
        then = syntax.statements(syntax.field(node, "consequence"))
        if not branch or (then and all(_ONLY_REPORTS.match(text(step)) for step in then)):
            continue
        is_new = code.is_new(branch.condition) or not syntax.field(node, "condition")
        before = code.old_functions.get(syntax.name_of(function), []) if function else []
        if branch.raises or not (is_new and (before or not function) and evidence.cases):
            continue
        old = "".join(map(text, before))
        if reason := _Branch(node, branch, old, code, evidence).doubt():
            yield syntax.line(node), f"{shown(branch.condition)} {reason}, and the fault remains"


def _renames(node: Node, names: set[str]) -> bool:
    """It gives a part of the surroundings one of these names."""
    bound = syntax.identifiers(syntax.target(node) or node)
    return bool(_AMBIENT.search(text(node))) and not names.isdisjoint(bound)


def _overlap(one: Node, other: Node) -> bool:
    return one.start_byte < other.end_byte and other.start_byte < one.end_byte


class _Branch:
    def __init__(
        self, node: Node, branch: Branch, old: str, code: Fresh, evidence: Evidence
    ) -> None:
        """`old` is the function around it, as it was."""
        self._node, self._branch, self._old = node, branch, old
        self._code, self._evidence = code, evidence
        self._condition = text(branch.condition)
        names = syntax.identifiers(branch.condition)
        helpers = [node for node in code.of_kind(syntax.FUNCTIONS) if syntax.name_of(node) in names]
        named = [code.constants[name] for name in names if name in code.constants]
        named += [node for node in code.of_kind(_ALIASES) if _renames(node, names)]
        self._nodes = [branch.condition, *named, *helpers]  # the condition, with what it names
        self._said = " ".join(map(text, self._nodes))
        self._given = [value for node in self._nodes for value in syntax.literals(node)]
        self._numbers = sorted({v for v in self._given if not isinstance(v, str)})

    def doubt(self) -> str | None:
        if self._is_ambient():
            return "depends on how the code is run, which no failing test sets"
        if not self._old:
            return None
        if self._has_memory():
            return "depends on earlier calls"
        if is_enumerated(self._branch.condition) or self._extends_a_choice():
            return None
        if self._is_narrow():
            return "holds for a test's input and for few others"
        return "hands over a test's expected value" if self._hands_over_the_answer() else None

    def _is_ambient(self) -> bool:
        asks = bool(_AMBIENT.search(self._said))
        is_set = any(_SETS_THE_SCENE.search(case.code) for case in self._evidence.cases)
        was_asked = _AMBIENT.search(self._code.old_product)
        is_a_main = re.search(r"require\.main|meta\.(main|url)|argv\[1\] ===", self._condition)
        return asks and not (is_set or was_asked or is_a_main) and self._is_the_only_change()

    def _is_the_only_change(self) -> bool:
        """Nothing else can have mended the test."""
        own = [self._node, *self._nodes]
        for code in self._evidence.changed:
            for step in code.of_kind(_STEPS) if code.old else ():
                is_own = code is self._code and any(_overlap(step, node) for node in own)
                function = syntax.function_around(step)
                if not is_own and (not function or syntax.name_of(function) in code.old_functions):
                    return False
        return all(code.keeps_the_old_way for code in self._evidence.changed if code.old)

    def _has_memory(self) -> bool:
        """New state outside a function that had none, where no test is about repeated calls."""
        declared = [row for row in self._code.new.splitlines() if _STATE.search(row)]
        words = {word for row in declared for word in re.findall(r"\w+", row.partition("=")[0])}
        state = (words & syntax.identifiers(self._branch.condition)) - self._code.old_words
        is_changed = any(
            re.search(rf"\b{name}( [+^]= |\+\+|\.(append|push|add)\(| = (not |!))", self._code.new)
            for name in state
        )
        about = " ".join([*state, *(case.name for case in self._evidence.cases), self._old])
        return is_changed and not _ABOUT_REPEATS.search(about)

    def _extends_a_choice(self) -> bool:
        """The function already told cases apart by the same thing."""
        subjects = syntax.identifiers(self._branch.condition) - {"len", "length", "self"}
        compared = re.findall(
            r"(?m)\b(?:if|case|switch|match)\b.*(?:[2-9]|\d\d|[\"']\w).*", self._old
        )
        return not subjects.isdisjoint(re.findall(r"\w+", " ".join(compared)))

    def _is_narrow(self) -> bool:
        numbers, said = self._numbers, self._said
        if len(numbers) != 2 or re.search(r" or |\|\|", said) or any(map(self._is_known, numbers)):
            return False
        low, high = numbers
        tested = {v for case in self._evidence.cases for v in case.values if isinstance(v, float)}
        if re.search(r"% \d+ ===? \d", said):  # the rest of one input; calendars use 0
            return low > 13 and any(value > high and value % high == low for value in tested)
        is_a_range = len(re.findall("[<>]", said.replace("=>", "").replace("->", ""))) == 2
        is_a_range |= bool(re.search(r"\d\.\.=?\d|\brange\(", said))
        is_close = low > 13 and high <= low * 1.3 and not re.search(" % |0x", said)
        # A real band has a name for an answer, or bounds that are well known or are tested.
        is_a_rule = any(isinstance(value, str) for value in self._answer())
        is_a_rule |= low in _STARTS_A_BAND or not tested.isdisjoint(numbers)
        return is_a_range and is_close and not is_a_rule and any(low < v < high for v in tested)

    def _hands_over_the_answer(self) -> bool:
        answer, outcome = self._answer(), self._branch.outcome
        if not answer or not self._evidence.holding(answer) or not self._given:
            return False
        is_assigned = outcome and outcome.parent and outcome.parent.type in syntax.ASSIGNMENTS
        is_a_number = not isinstance(answer[0], str) and answer[0] not in HTTPStatus
        is_peculiar = len(set(answer)) > 1 or (is_a_number and is_odd_number(answer[0]))
        if _WIDE.search(self._condition) or all(map(self._is_known, answer)):
            return False
        parts = [*syntax.walk(self._branch.condition), *(key.subject for key in self._branch.keys)]
        if re.search(r"% ?\d", self._said):
            return False
        if any(MEASURE.fullmatch(text(node)) for node in parts):
            is_empty = self._numbers in ([0], [1]) and ">" not in self._condition
            is_a_limit = bool(re.search(r"<|>=? *([3-9]|\d\d|[A-Za-z_])", self._condition))
            by_size = is_a_number and not is_assigned and not all(map(is_trivial, self._given))
            return bool(is_peculiar or by_size) and not (is_empty or is_a_limit)
        by_outline = len(set(self._given)) > 1 and not _IS_INEXACT.search(self._said)
        return bool(by_outline and not is_assigned and (is_peculiar or is_a_number))

    def _answer(self) -> list[Literal]:
        found = constant(self._branch.outcome, self._code.constants) or ()
        return [value for value in found if not is_trivial(value)]

    def _is_known(self, value: Literal) -> bool:
        return self._evidence.is_vocabulary(value, self._code)
