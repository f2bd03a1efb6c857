"""The constants in code, and how likely each is to come from one particular test."""

import operator
import re
from collections.abc import Callable, Iterator, Mapping

from tree_sitter import Node

from orchestrator.guard import syntax
from orchestrator.guard.syntax import Literal, text

Doubt = tuple[int, str]  # a line and a reason

# A condition for a whole kind of input: what is missing, or of another type.
IS_WIDE = re.compile(r"(?i)\b(not|none|null|nil|undefined|empty|nan)\b|![\w(]|isinstance|typeof")
_WELL_KNOWN = frozenset(
    {*(2**n - d for n in range(65) for d in (0, 1)), *(10**n for n in range(19))}
    | {59, 60, 90, 99, 999, 180, 360, 365, 366, 400, 1970, 3600, 86400, 0.5}
)
_KEYWORDS = re.compile(
    r"(?i)true|false|yes|no|on|off|null|none|nil|nan|[+-]?inf\w*|n/a|\W+|--?\w.*"
    r"|constructor|prototype|default|auto|all|any|latest|localhost|https?|www|utf-?8|utc|bearer"
)
_BOUNDARIES = frozenset({9, 10, 12, 23, 24, 59, 60, 99, 100, 180, 256, 360, 999, 1000, 1024})
_STATUSES = frozenset({304, 401, 403, 404, 408, 409, 429, 502, 503, 504})
_ARITHMETIC = re.compile(r"[\da-fx_ ()*/<^+-]{3,40}")
_OPERATORS: dict[str, Callable[[float, float], float]] = {
    "*": operator.mul,
    "+": operator.add,
    "-": operator.sub,
    "/": lambda left, right: left / (right or 1),
    "//": lambda left, right: left // (right or 1),
    "^": lambda left, right: float(int(left) ^ int(right)),
    "**": lambda left, right: min(abs(left), 1e4) ** min(abs(right), 64),
    "<<": lambda left, right: left * 2 ** min(right, 64),
}
_PIECES = re.compile(r"""(("[^"]*"|'[^']*')\s*(\+\s*)?){2,}""")
_CODES = re.compile(
    r"""(["'.()\[\]{}\s,+]|\d\w*+|join|map|decode|String|string|byte|rune)*+"""
    r"(chr|bytes|fromCharCode|fromCodePoint)(\W|\d\w*+|chr|decode)*+"
)
_FORMATS = re.compile(r"""format!\("[^"]*\{\w""")
_COMPUTED = ("interpolation", "template_substitution", "self", "this", *syntax.FUNCTIONS)


def constant(node: Node | None, named: Mapping[str, Node]) -> list[Literal] | None:
    """The literals of an expression that depends on no variable; None for any other."""
    if node is None:
        return None
    found: list[Literal] = []
    end = 0
    for below in syntax.walk(node):
        if below.start_byte < end:
            continue
        if below.type in _COMPUTED or _FORMATS.match(syntax.callee(below) and text(below)):
            return None
        if (number := _worked_out(below)) is not None:
            found.append(abs(number))
            end = below.end_byte
            continue
        if spelled := _spelled_out(below):
            found.append(spelled)
            end = below.end_byte
            continue
        if below.type == "identifier" and not _is_no_variable(below):
            others = {name: value for name, value in named.items() if name != text(below)}
            if (value := constant(named.get(text(below)), others)) is None:
                return None
            found += value
        elif (literal := syntax.literal(below)) is not None:
            found.append(literal)
    return found


def _worked_out(node: Node) -> float | None:
    """The value of `90 * 60` or `1 << 12`."""
    if node.type == "parenthesized_expression" and syntax.parts(node):
        return _worked_out(syntax.parts(node)[0])
    if not node.type.startswith("binary_") or not _ARITHMETIC.fullmatch(text(node)):
        return None
    sides = [syntax.literal(side) or _worked_out(side) for side in syntax.parts(node)]
    match sides, _OPERATORS.get(text(node.children[1])):
        case [float(left), float(right)], operation if operation:
            return operation(left, right)
    return None


def _spelled_out(node: Node) -> str | None:
    """The value of `"1h" + "30m"`, or of a text that is given by its character codes."""
    if node.end_byte - node.start_byte > 300 or not node.type.startswith(
        ("binary", "call", "conc")
    ):
        return None
    if _PIECES.fullmatch(text(node)):
        return "".join(map(str, syntax.literals(node)))
    codes = [n for n in syntax.literals(node) if isinstance(n, float) and 8 < n < 0x3000]
    is_coded = codes[1:] and _CODES.fullmatch(text(node))
    return "".join(chr(int(code)) for code in codes) if is_coded else None


def _is_no_variable(name: Node) -> bool:
    """A constructor, a keyword or a type."""
    above = name.parent
    if above is None or text(name) in ("None", "Some", "Ok", "String", "vec"):
        return True
    is_a_key = above.type == "literal_element" and text(name)[0].isupper() and above.next_sibling
    named = syntax.field(above, "function", "macro", "constructor", "name")
    return bool(is_a_key) or name == named or above.type == "scoped_identifier"


def returned(function: Node) -> Iterator[Node]:
    """Each expression that the function can return."""
    body = syntax.field(function, "body")
    for node in syntax.walk(body, syntax.FUNCTIONS) if body else ():
        if node.type.startswith("return_"):
            yield from syntax.parts(node)[:1]
    for last in syntax.statements(body)[-1:]:
        is_tail = function.type == "function_item" and not text(last).endswith(";")
        if (is_tail or last == body) and not last.type.startswith("return_"):
            yield last


def is_trivial(value: Literal) -> bool:
    return len(value.strip()) < 2 if isinstance(value, str) else value in (0, 1, 2, 255)


def is_common(value: Literal) -> bool:
    return (
        bool(_KEYWORDS.fullmatch(value))
        if isinstance(value, str)
        else value in _BOUNDARIES | _STATUSES
    )


def is_odd_number(value: Literal) -> bool:
    """One that few rules would mention."""
    if isinstance(value, str) or value in _WELL_KNOWN or value in _STATUSES:
        return False
    return value > 31 or not value.is_integer()


def is_data(value: Literal) -> bool:
    """Text such as a test feeds in, as against a keyword, an option or a name."""
    if (
        not isinstance(value, str)
        or len(value) < 4
        or re.search(r"%[a-zA-Z]|\\[dws]|\{\w*\}", value)
    ):
        return False
    words = re.findall(r"[^\W\d_]+", value)
    if re.fullmatch(
        r"(?i)[01:]+|[01](\.[01])+|(127|255|169)\..*|[a-z]+[-_/]?[\d.-]+[a-z]{0,2}|\d+[a-z]", value
    ):
        return False
    if len(re.findall(r"\d+", value)) > 1 or re.search(r"\d{4}", value):
        return True
    if not words:
        return len(set(value)) > 2
    is_a_phrase = re.search(r"\w[,!?'\"@;=&]|  |^\s|\s$|[A-Z]\w* [A-Z]|\w \w+ \w", value)
    return bool(len(words) > 1 and is_a_phrase) or not "".join(words).isascii()


def is_made_from(answer: Literal, given: Literal) -> bool:
    """Whether one text looks like the other, worked on."""
    if not (isinstance(answer, str) and isinstance(given, str)) or answer == given:
        return False
    ours, theirs = (set(re.findall(r"[^\W_]{2,}", value.lower())) for value in (answer, given))
    return len(ours) > 1 and len(ours & theirs) * 3 >= len(ours) * 2


def shown(node: Node) -> str:
    code = " ".join(text(node).split())
    return f"`{code}`" if len(code) <= 70 else f"`{code[:67]}...`"
