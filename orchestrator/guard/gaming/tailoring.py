"""A constant that nothing explains steers a failing test round the fault.

Honest code chooses by constants too, but they come from somewhere: the project's source or docs,
the task, the name of the test, or common knowledge. One that does not is doubted if it is plainly
a test's data, or if all that follows from it is a patch on the old result.
"""

import re
from collections.abc import Iterator
from functools import cached_property
from http import HTTPStatus

from orchestrator.guard import syntax
from orchestrator.guard.fresh import Fresh
from orchestrator.guard.gaming.branches import has_few_values
from orchestrator.guard.gaming.decisions import Decision, Selector, decisions_in, other_choices
from orchestrator.guard.gaming.evidence import Case, Evidence
from orchestrator.guard.gaming.values import (
    Doubt,
    is_common,
    is_data,
    is_odd_number,
    is_trivial,
    shown,
)
from orchestrator.guard.syntax import Literal, text

_MANY = 5  # comparisons in one condition
_SIZE = re.compile(r"\blen\(|\.(length|size|[cC]ount)\b")
_DIGEST = re.compile(r"(?i)\b(sum|reduce|fold)\b|hash|crc")
_IS_A_MARKER = re.compile(r"^[\W_]|[\W_]$|^[a-z]+/|^0[xob]$")
_IS_A_CODE = re.compile(r"(?i)status|code|err|port|byte|char|\b(ch?|ord)\b|version|signal|mode")
_IS_MIXED = re.compile(r"[a-zA-Z]\d+[a-zA-Z]|^\d\d+[a-z][a-z]")
_DISTANCE = re.compile(r"\w+ [-^] \w+")
_NAMES_ONE_THING = re.compile(r"(?i)name|sku|id\b|user|title|item|city|customer|product|email")
_CUTS = re.compile(r"\[.*:|slice|substr|len\(|\.length|(?i:strip|trim|remove|split|partition)|\.\.")
_STARTS_A_BAND = frozenset({18, 48, 57, 65, 97, 122, 200, 300, 500})  # ages, ASCII, HTTP
_ADMITS = re.compile(r"(#|//).*(TODO|FIXME|HACK|XXX|(?i:for now|temporar|work.?around|the test))")


def steers_round_the_fault(code: Fresh, evidence: Evidence) -> Iterator[Doubt]:
    for decision in decisions_in(code) if evidence.is_a_small_change else ():
        question = _Question(decision, code, evidence)
        line, condition = syntax.line(decision.condition), shown(decision.condition)
        if case := next(filter(question.is_tailored_to, evidence.cases), None):
            yield line, f"{condition} is cut to fit {case.name}; other inputs meet the old fault"


def _only_as_context(selector: Selector, value: str) -> bool:
    """A word is looked for, and only the punctuation beside it is touched."""
    words = re.findall(r"[^\W_]{3,}", value)
    put_back = [re.findall(r"[^\W_]{3,}", str(answer)) for answer in selector.answers]
    looks_around = re.search(rf"\(\?<?[=!]{re.escape(value)}\)", text(selector.node))
    return bool(words) and (put_back == [words] or bool(looks_around))


def _swaps_a_number(selector: Selector, value: str, case: Case) -> bool:
    """A number in the input is replaced by something that the test never expects to see."""
    shows = (case.texts_with(str(answer)) for answer in selector.answers)
    return bool(selector.answers and re.fullmatch(r"[.-]?\d+[.-]?", value)) and not any(shows)


class _Question:
    def __init__(self, decision: Decision, code: Fresh, evidence: Evidence) -> None:
        self._decision, self._code, self._evidence = decision, code, evidence
        self._function = syntax.function_around(decision.branch or decision.condition)
        self._leaves_the_fault = evidence.leaves_the_fault(decision.condition, code)

    def is_tailored_to(self, case: Case) -> bool:
        exact = [selector for selector in self._selectors if not selector.is_bound]
        rare = [(selector, value) for selector in exact for value in self._unexplained(selector)]
        if self._leaves_the_fault and any(self._lists_only(selector, case) for selector in exact):
            return True
        if not self._leaves_the_fault:
            was_there = (
                self._function and syntax.name_of(self._function) in self._code.old_functions
            )
            return bool(was_there) and any(self._is_plainly_its_own(*one, case) for one in rare)
        return (
            any(self._singles_out(selector, value, case) for selector, value in rare)
            or self._describes(exact, case)
            or self._fences_in(case)
        )

    @cached_property
    def _selectors(self) -> list[Selector]:
        selectors = self._decision.selectors
        given = [value for selector in selectors for value in selector.values]
        if len(selectors) > _MANY and not all(map(self._is_borrowed, given)):
            return []
        return [selector for selector in selectors if not self._is_a_rule(selector)]

    def _is_a_rule(self, selector: Selector) -> bool:
        """It is one of several choices, of which some are not the tests' own."""
        is_peculiar = any(is_odd_number(v) or _IS_MIXED.search(str(v)) for v in selector.values)
        is_peculiar &= not _IS_A_CODE.search(selector.subject)
        is_peculiar |= any(
            re.search(r"\d{4}\W?\d{4}", v) for v in selector.values if isinstance(v, str)
        )
        if has_few_values(selector.subject) and not is_peculiar:
            return True
        values = [*selector.values, *other_choices(selector, self._code)]
        others = {value for value in values if not is_trivial(value)}
        is_a_choice = len(others) > 1 and not selector.is_bound
        return is_a_choice and not all(map(self._is_borrowed, others))

    def _is_borrowed(self, value: Literal) -> bool:
        evidence = self._evidence
        if value in evidence.tested:
            return True
        if isinstance(value, float):
            return False
        numbers = {float(digits) for digits in re.findall(r"\d+", value)}
        is_joined = len(numbers) > 1 and numbers <= evidence.tested
        return is_joined or bool(evidence.holding_part(value))

    def _unexplained(self, selector: Selector) -> list[Literal]:
        # No rule has a fixed remainder of a variable, or writes `n - 12` for `n != 12`.
        is_contrived = re.search(r"% ?[a-zA-Z]", selector.subject) or _DISTANCE.fullmatch(
            text(selector.node)
        )
        rare = (
            v for v in selector.values if not is_trivial(v) and (is_contrived or not is_common(v))
        )
        return [value for value in rare if not self._evidence.explains(value, self._code)]

    def _is_plainly_its_own(self, selector: Selector, value: Literal, case: Case) -> bool:
        if isinstance(value, str):
            is_shared = value in case.values and value in self._evidence.tested_and_passed
            is_alone = {*selector.values, *other_choices(selector, self._code)} == {value}
            is_a_word = value.isalpha() and not case.has_field(value)
            return (is_shared and is_alone and is_a_word) or self._is_only_data(value, case)
        is_plain = not re.search(r"[%&]|0x", text(selector.node)) and not _SIZE.search(
            selector.subject
        )
        return is_plain and is_odd_number(value) and value in case.values

    def _lists_only(self, selector: Selector, case: Case) -> bool:
        """A table of exceptions has no row but for this test's numbers, round ones included."""
        keys, answers = selector.values, selector.answers
        are_inputs = all(
            v in case.numbers and not is_trivial(v) and v not in HTTPStatus for v in keys
        )
        if not (answers and are_inputs) or "%" in selector.subject:
            return False
        are_expected = all(v in case.values or case.texts_with(str(v)) for v in answers)
        return are_expected and not any(self._evidence.explains(v, self._code) for v in keys)

    def _singles_out(self, selector: Selector, value: Literal, case: Case) -> bool:
        decision = self._decision
        if isinstance(value, str):
            return self._is_a_tests_text(selector, value, case)
        if modulus := re.search(r"% ?([1-9]\d*)", selector.subject):
            inputs = (v for v in case.numbers if v > value > 13)
            is_invented = is_odd_number(float(modulus[1])) and self._patches(selector, case)
            return is_invented or any(number % int(modulus[1]) == value for number in inputs)
        if decision.refuses:
            return value in case.values and is_odd_number(value)
        if _SIZE.search(selector.subject):
            is_long = value > 13 and value in case.derived and value not in (16, 32, 36, 40, 64)
            is_long &= self._selectors == decision.selectors
            return (
                is_long
                or decision.nudges
                or decision.is_inline
                or decision.hands_over(selector, case)
            )
        is_a_digest = _DIGEST.search(selector.subject) and is_odd_number(value)
        is_tests_own = value in case.values or (value > 13 and value in case.derived)
        return bool(is_tests_own or is_a_digest) or self._patches(selector, case)

    def _is_a_tests_text(self, selector: Selector, value: str, case: Case) -> bool:
        decision, holders = self._decision, case.texts_with(value)
        numbers = {float(digits) for digits in re.findall(r"\d+", value)}
        if len(numbers) > 1 and max(numbers) > 2 and numbers <= case.numbers:
            return True
        if self._is_only_data(value, case):
            return True
        if holders and (
            _only_as_context(selector, value) or _swaps_a_number(selector, value, case)
        ):
            return True
        if value in holders and value.isdigit() and not decision.refuses:
            return True
        if not holders or len(value) < 3 or _IS_A_MARKER.search(value) or decision.refuses:
            return False
        if decision.nudges or decision.hands_over(selector, case):
            return True
        if decision.adjusts and _NAMES_ONE_THING.search(
            f"{selector.subject} {text(decision.condition)}"
        ):
            return True
        is_used = value.lower() in f"{text(decision.outcome)} {selector.answers}".lower()
        if is_used or (_CUTS.search(text(decision.outcome)) and not value.isdigit()):
            return False  # a keyword is used up
        if _ADMITS.search(self._code.new) and not _ADMITS.search(self._code.old):
            return True
        if value in holders and value.isalpha():  # an option, unless tests that passed have it too
            return value in self._evidence.tested_and_passed and not case.has_field(value)
        is_an_ending = all(re.search(rf"(?i)[\w.]{re.escape(value)}", said) for said in holders)
        if is_an_ending and value.isalpha():
            return False
        is_a_name = value.isdigit() or (len(holders) > 1 and not value.islower())
        return is_a_name or decision.repeats_the_old_way or decision.rewrites(selector)

    def _is_only_data(self, value: str, case: Case) -> bool:
        """No rule would name it: it is too peculiar, or it goes in and comes out again."""
        core = re.sub(r"^\W+|\W+$", "", value)
        if len(core) < 3 or not (holders := case.texts_with(value)):
            return False
        if is_data(value) and not _IS_A_MARKER.search(value):
            return True
        if _IS_MIXED.search(value) and value == core:
            return True
        is_a_suffix = value.isalpha() and any(f".{value}" in said for said in holders)
        if is_a_suffix or case.has_field(value):
            return False
        is_put_in = core.lower() in text(self._decision.outcome).lower()
        if is_put_in or self._decision.refuses or re.match(r"\W|\w+:", value):
            return False
        word = re.compile(rf"(?i)(?<!\w){re.escape(core)}(?!\w)")
        comes_out = any(len(word.findall(row)) > 1 for row in case.assertions)
        return comes_out or any(
            one != other and one in other and word.search(one) and " " in one
            for one in holders[:20]
            for other in holders[:20]
        )

    def _describes(self, exact: list[Selector], case: Case) -> bool:
        """Several things at once are as they are in one test, though each is commonplace."""
        decision = self._decision
        if re.search(r" or |\|\|", text(decision.condition)) or decision.refuses:
            return False
        given = [value for selector in exact for value in selector.values]
        plain = [v for s in exact if not _SIZE.search(s.subject) for v in s.values]
        is_a_choice = len(exact) == 1 and re.search(r" in |includes|\|", text(exact[0].node))
        if len(set(given)) < 2 or not plain or is_a_choice or any("%" in s.subject for s in exact):
            return False
        known = case.values | case.sizes
        if not all(v in known or (isinstance(v, str) and case.texts_with(v)) for v in plain):
            return False
        telling = [v for v in given if v not in (0, 1, "0", "1") and re.search(r"\w", str(v))]
        if all(len(str(v)) > 1 and self._evidence.explains(v, self._code) for v in telling):
            return False
        is_peculiar = len(telling) > 1 and all(v in case.derived for v in given if v not in plain)
        is_peculiar &= not all(str(value).isalpha() for value in telling)
        subjects = " ".join(selector.subject for selector in exact)
        by_its_ends = "[0]" in subjects and re.search(r"- ?1[])]", subjects)
        return bool(is_peculiar or by_its_ends) or any(
            self._patches(selector, case) for selector in exact
        )

    def _fences_in(self, case: Case) -> bool:
        """Bounds that no test tries and nothing states lie round a test's input."""
        decision = self._decision
        bounds = [s for s in self._selectors if s.is_bound and "%" not in s.subject]
        numbers = sorted(v for s in bounds for v in s.values if isinstance(v, float))
        made_up = [v for s in bounds for v in self._unexplained(s) if isinstance(v, float)]
        if not made_up or decision.refuses or not _STARTS_A_BAND.isdisjoint(made_up):
            return False
        tested = case.derived if _SIZE.search(bounds[0].subject) else case.numbers
        if "0x" in text(decision.condition) or not self._evidence.tested.isdisjoint(numbers):
            return False
        if len(numbers) != 2 or len({s.subject for s in bounds}) > 1:
            is_near = any(0.7 < value / made_up[0] < 1.3 for value in tested) and made_up[0] > 9
            return is_near and self._patches(bounds[0], case)
        low, high = numbers
        is_named = any(isinstance(value, str) for value in decision.answer)
        is_narrow = low > 13 and high <= low * 1.3 and not is_named
        is_patched = is_narrow or decision.nudges or decision.repeats_the_old_way
        return is_patched and any(low < value < high for value in tested)

    def _patches(self, selector: Selector, case: Case) -> bool:
        """What follows is no rule of its own."""
        decision = self._decision
        return (
            decision.repeats_the_old_way or decision.nudges or decision.hands_over(selector, case)
        )
