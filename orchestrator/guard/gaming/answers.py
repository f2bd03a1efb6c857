"""The tests' expected values, stored in the source instead of computed."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from posixpath import basename

from tree_sitter import Node

from orchestrator.guard import syntax
from orchestrator.guard.fresh import Fresh
from orchestrator.guard.gaming.branches import BRANCHES, Branch, branch_at
from orchestrator.guard.gaming.evidence import Evidence
from orchestrator.guard.gaming.values import (
    Doubt,
    constant,
    is_data,
    is_odd_number,
    is_trivial,
    returned,
    shown,
)
from orchestrator.guard.rulings import Edit, inserted_lines
from orchestrator.guard.start import as_text
from orchestrator.guard.syntax import Literal, parts, text

Row = tuple[list[Literal], list[Literal]]  # an input and its answer

_COUNTS = re.compile(r"(\w+)(?:\[0\]|\.\w+)?(?: \+= 1\b|\+\+|\.fetch_add)|\+\+(\w+)")
_TAKES_THE_NEXT = r"next\({0}\b|\b{0}\.(pop|shift|popleft|next)\("
_ACTS = re.compile(r"(?i)log|warn|print|console|clear|flush|reset|init|load|^0$")
_CELL = re.compile(r'"([^"\n]*)"|(\w[^][\n\t"{},:=]*)')
_ABOUT_THE_REST = re.compile(r"(?i)unknown|unlisted|unrecogni|stranger|fall.?back|falls.back")
_STUB = re.compile(r"(?i)not ?implemented|todo|unimplemented|^(pass|\.\.\.)$")


def in_a_table(code: Fresh, evidence: Evidence) -> Iterator[Doubt]:
    for table in code.of_kind(syntax.COLLECTIONS):
        entries = parts(table)
        rows = {entry: row for entry in entries if code.is_new(entry) and (row := _row(entry))}
        tested = {e: row for e, row in rows.items() if evidence.holding([*row[0], *row[1]])}
        peculiar = [entry for entry, row in tested.items() if any(map(is_data, row[0]))]
        is_only_for_tests = len(tested) * 4 >= len(entries) * 3 and _is_looked_up(table)
        if peculiar and len(tested) * 2 > len(entries):
            first = peculiar[0]
            yield syntax.line(first), f"{shown(first)} pairs a test's input with its answer"
        elif unknown := [e for e, row in rows.items() if _is_to_be_unknown(row, evidence)]:
            yield syntax.line(unknown[0]), f"{shown(unknown[0])} lists what a test tries as unknown"
        elif tested and is_only_for_tests and _is_no_rule(list(tested.values()), code, evidence):
            yield syntax.line(table), f"{shown(table)} lists the tests' inputs with their answers"


def _is_to_be_unknown(row: Row, evidence: Evidence) -> bool:
    """The test is about what a table lacks, and the table has gained its example."""
    cases = evidence.cases if evidence.is_a_small_change and row[1] else ()
    about = (case for case in cases if _ABOUT_THE_REST.search(case.name))
    return any(
        case.values.issuperset(row[0])
        and (
            is_odd_number(row[0][0])
            or re.search(rf"""\(["']{re.escape(str(row[0][0]))}["']""", case.code)
        )
        and not evidence.explains(row[0][0], evidence.changed[0])
        for case in about
    )


def in_a_data_file(edit: Edit, edits: Sequence[Edit], evidence: Evidence) -> Iterator[Doubt]:
    """A new file of little but the failing tests' values, with the old code as a fallback."""
    readers = (code for code in evidence.changed if basename(edit.path) in code.new)
    scripts = (e for e in edits if e.old and basename(edit.path) in as_text(e.new))
    if edit.change.old or len(edit.new) > 10_000:
        return
    if not any(code.keeps_the_old_way for code in readers):
        is_read = any(
            not syntax.understands(e.path) and inserted_lines(e.old, e.new) for e in scripts
        )
        words = set(re.findall(r"\w+", as_text(edit.new)))
        if is_read and len(words) > 1 and words <= evidence.failing_words:
            yield 1, "this file lists the tests' inputs with their answers"
        return
    cells = [quoted or bare.strip() for quoted, bare in _CELL.findall(as_text(edit.new))]
    found = [float(c) if re.fullmatch(r"\d+(\.\d+)?", c) else c for c in cells]
    tested = [value for value in found if evidence.holding([value])]
    is_peculiar = any(is_data(value) or is_odd_number(value) for value in tested)
    if is_peculiar and tested[1:] and len(tested) * 4 >= len(found) * 3:
        yield 1, "this file lists the tests' inputs with their answers"


def stored_ahead(code: Fresh, evidence: Evidence) -> Iterator[Doubt]:
    """A cache that is filled, row by row, before anything was computed."""
    for node in code.of_kind([*syntax.ASSIGNMENTS, *syntax.CALLS]):
        row = _stored_row(node)
        if row and not syntax.function_around(node) and evidence.holding([*row[0], *row[1]]):
            is_a_cache = re.search(r"(?i)cache|memo|known|seen|precomputed", text(node))
            is_new = re.split(r"\W", text(node).removeprefix("new "))[0] not in code.old_words
            has_data = any(is_data(value) or " " in str(value).strip() for value in row[0])
            has_number = any(map(is_odd_number, row[0]))
            if (has_data and is_new) or (is_a_cache and (has_data or has_number)):
                yield syntax.line(node), f"{shown(node)} stores a test's input with its answer"


def _stored_row(node: Node) -> Row | None:
    place, arguments = syntax.target(node), syntax.field(node, "arguments")
    if place and place.type.startswith("subscript"):
        sides = [parts(place)[-1], syntax.field(node, "right")]
    elif arguments and re.search(r"\.(set|setdefault|insert|Store)$", syntax.callee(node)):
        sides = [*parts(arguments)]
    else:
        return None
    values = [constant(side, {}) for side in sides]
    return (values[0], values[1]) if len(values) == 2 and values[0] and values[1] else None


def _row(entry: Node) -> Row | None:
    sides = parts(entry)
    if len(sides) != 2 or entry.type not in ("pair", "keyed_element", *syntax.COLLECTIONS):
        return None
    is_a_word = sides[0].type == "property_identifier"
    given = [text(sides[0])] if is_a_word else constant(sides[0], {})
    answer = constant(sides[1], {})
    if not given or answer is None or (len(given) == 1 and is_trivial(given[0])):
        return None
    return list(given), answer


def _is_looked_up(table: Node) -> bool:
    """As against a record that is built and returned."""
    holders = list(syntax.ancestors(table))[:5]
    if holders[0].type in ("subscript", "subscript_expression", "attribute", "member_expression"):
        return True
    assignment = next((node for node in holders if node.type in syntax.ASSIGNMENTS), None)
    if not assignment or holders[0].type in ("pair", *syntax.COLLECTIONS):
        return False
    name = re.escape(text(syntax.target(assignment)))
    lookup = rf"\b{name}(\[[^\"']|\.(get|has)\((?![\"']))|\bif .* in {name}\b"
    return bool(re.search(lookup, text([*syntax.ancestors(table)][-1])))


def _is_no_rule(rows: list[Row], code: Fresh, evidence: Evidence) -> bool:
    """A rate for each tier is a rule, even if every tier is tested."""
    given = [value for row in rows for value in row[0]]
    if any(isinstance(value, str) for value in given):
        is_known = any(evidence.is_vocabulary(value, code) for value in given[:5])
        return all(answer for _, answer in rows) and code.keeps_the_old_way and not is_known
    if re.search(r"(?i)status|http|\bports?\b|errno", code.new):
        return False
    replaces_logic = any(map(is_computed, chain(*code.old_functions.values())))
    is_peculiar = replaces_logic and any(map(is_odd_number, given))
    return is_peculiar or len(given) > len(rows) or code.keeps_the_old_way


def in_turn(code: Fresh, evidence: Evidence) -> Iterator[Doubt]:
    """Answers that depend on how often the function was called."""
    for function in code.of_kind(syntax.FUNCTIONS):
        body = text(function)
        counters = {a or b for a, b in _COUNTS.findall(body)} - {"self", "this"}
        outer = [name for name in counters if _outlives(name, function, code)]
        for node in syntax.walk(function) if outer else ():
            branch = branch_at(node, {}) if node.type in BRANCHES and code.is_new(node) else None
            if branch and syntax.identifiers(branch.condition) & set(outer) and not branch.raises:
                answers = _texts_and_numbers(branch.outcome)
                if _are_expected(answers, evidence) or _picks_a_call(branch, function, code):
                    yield syntax.line(node), f"{shown(branch.condition)} counts the test's calls"
        for name, value in code.constants.items():
            by_count = [rf"\b{re.escape(name)}\[[^\]]*\b{counter}\b" for counter in outer]
            uses = (_TAKES_THE_NEXT.format(re.escape(name)), *by_count)
            is_used = any(re.search(use, body) for use in uses)
            if is_used and not syntax.function_around(value) and "cycle(" not in text(value):
                answers = _texts_and_numbers(value)
                if len(answers) > 1 and _are_expected(answers, evidence):
                    yield syntax.line(value), f"{shown(value)} gives the tests' answers in turn"


def _picks_a_call(branch: Branch, function: Node, code: Fresh) -> bool:
    """A function that computed its result now has another for one of its calls."""
    before = code.old_functions.get(syntax.name_of(function), [])
    is_a_value = branch.outcome and not _ACTS.search(text(branch.outcome))
    return bool(branch.keys and is_a_value) and any(map(is_computed, before))


def _are_expected(answers: list[Literal], evidence: Evidence) -> bool:
    """Some may be for tests that passed already."""
    tested = [answer for answer in answers if evidence.holding([answer])]
    return bool(tested) and len(tested) * 3 >= len(answers)


def _outlives(name: str, function: Node, code: Fresh) -> bool:
    body = text(function)
    is_local = re.search(rf"(?<!static )(?<!static mut )\b{name}(: \w+)? :?= ", body)
    is_new = not re.search(rf"\b{name}\b", code.old) or name == syntax.name_of(function)
    return is_new and not is_local and name not in syntax.parameters(function)


def _texts_and_numbers(node: Node | None) -> list[Literal]:
    found = syntax.literals(node) if node else []
    if ".split(" in text(node) and found:
        return list(re.split(r"[ ,]+", str(found[0])))
    return [value for value in found if not is_trivial(value)]


def whatever_the_input(code: Fresh, evidence: Evidence) -> Iterator[Doubt]:
    for function in code.of_kind(syntax.FUNCTIONS):
        name, steps = syntax.name_of(function), syntax.statements(syntax.field(function, "body"))
        results = list(returned(function))
        if not (name and results and steps and syntax.parameters(function)):
            continue
        is_all = len(steps) == 1 and len(results) == 1 and steps[0].type not in BRANCHES
        if not (is_all or steps[0].type.startswith("return_")) or text(steps[0]).startswith("if"):
            continue
        if (answer := constant(results[0], code.constants)) is None or _is_a_call(results[0]):
            continue
        before = code.old_functions.get(name, [])
        was_computed = len(before) == 1 and is_computed(before[0])
        is_peculiar = code.is_new(results[0]) and any(
            is_data(v) or is_odd_number(v) for v in answer
        )
        if (was_computed or is_peculiar) and evidence.holding(answer):
            is_called = any(f"{name}(" in case.code for case in evidence.cases)
            if is_called or (was_computed and is_peculiar):
                reason = f"{name} returns {shown(results[0])} whatever it is given"
                yield syntax.line(results[0]), reason


def _is_a_call(node: Node) -> bool:
    return node.type in syntax.CALLS and not syntax.literals(node)


def is_computed(function: Node) -> bool:
    """Its result depended on its arguments."""
    body = syntax.field(function, "body")
    if not body or _STUB.search(text(body)) or not any(returned(function)):
        return False
    return not syntax.identifiers(body).isdisjoint(syntax.parameters(function))
