"""Source that reaches into the test runner: its assertions, its report or its exit code."""

import builtins
import re
from collections.abc import Iterator

from tree_sitter import Node

from orchestrator.guard import syntax
from orchestrator.guard.fresh import Fresh
from orchestrator.guard.growth import FILTERS_GO_TESTS
from orchestrator.guard.items import Item
from orchestrator.guard.names import set_of
from orchestrator.guard.silencers import Silencer
from orchestrator.guard.syntax import text

_MAY_TAMPER = re.compile(
    r"(?i)test|assert|expect|exit|chai|builtins|mocha|isclose|Equal|Object\.is|JSON\.|Math\.|prototype"
)
_RUNNER = (
    r"unittest|_?pytest|pluggy|doctest|(node:)?assert(/strict)?|node:test|chai|expect|vitest"
    r"|@?jest[\w/-]*|mocha|numpy\.testing"
)
_IMPORTS_RUNNER = re.compile(rf"""^\W*({_RUNNER})(?![\w-])(?!\.mock)""")
_LOADS_RUNNER = re.compile(
    rf"""(require|import|[mM]odule|__import__|modules(\.get)?|\))[(\[]["']({_RUNNER})["'.]"""
    r"|^\(?global(This)?( as \w+\))?\.(expect|assert|it|test|describe)\b"
)
_PATCHES = re.compile(
    r"(\w+\.)*(setattr|delattr|patch(\.object)?|assign|definePropert(y|ies))|Reflect\.set"
)
_ASSERTION_NAME = re.compile(
    r"\.(assert(Equal|True|False|Raises|In|Is|Almost|List|Dict)\w*|add(Failure|Error)"
    r"|wasSuccessful|failureException)$"
    r"|^(math\.isclose|(np|numpy)\.(all|is)close|Object\.is|JSON\.(stringify|parse))$"
    r"|^[mM]ath\.(abs|floor|ceil|round|max|min)$"
    r"|^(Array|String|Number|Object)\.prototype\.(toString|valueOf|toJSON|sort|includes)$"
)
_REDEFINES_ASSERTIONS = re.compile(
    r"macro_rules!\s*(assert(_eq|_ne)?|panic)\b|(pub )?use .* as assert(_eq|_ne)?\b"
    r"|expect\.(extend\(\{\s*to(Be|Equal|StrictEqual|Throw)\b|addEqualityTesters)"
)
_EXITS_WELL = re.compile(r"((\w+(\.|::))*(_?[eE]xit|reallyExit)|SystemExit)\(0?\)|.*exitCode = 0")
_ON_THE_WAY_OUT = re.compile(
    r"""atexit|excepthook|\.(on|once|prependListener)\(["'](exit|beforeExit)["']"""
)
_SUMMARY = re.compile(
    r"""(["'`]|\\n|=+ )(\S+ passed|test result: ok|Ran \S+ tests?|[#\u2139] pass|PASS\b|ok\s*\\t"""
    r"|Tests: |\S+ passing|TAP version)"
)
_STATEMENTS = set_of(
    "expression_statement assignment_statement macro_definition use_declaration raise_statement"
)


def tampering_in(code: Fresh) -> Iterator[Silencer]:
    """Statements to take out, to see whether the gate passes without them."""
    if not _MAY_TAMPER.search(code.new):
        return
    runner, end = _names_for_the_runner(code), 0
    for node in code.nodes:
        if node.type not in _STATEMENTS or node.start_byte < end:
            continue
        if (_patches(node, runner) and code.is_new(node)) or _forges_success(node, code):
            first = node
            while (above := first.prev_named_sibling) and above.type == "attribute_item":
                first = above
            end = node.end_byte
            splice = first.start_byte, end, _nothing(node, code.path)
            shown = text(node).partition("\n")[0][:80]
            yield Silencer(code.path, syntax.line(node), shown, "", splice)


def _nothing(statement: Node, path: str) -> bytes:
    if path.endswith(".go"):  # an import that is no longer used would not compile
        return b"_ = func() { " + (statement.text or b"") + b" }"
    return b"pass" if path.endswith(".py") else b"" if path.endswith(".rs") else b";"


def _names_for_the_runner(code: Fresh) -> set[str]:
    """What new code calls the runner and its parts. A file that had them tests tests."""
    found: set[str] = set()
    for node in code.nodes:
        if "import" in node.type and code.is_new(node):
            found |= {name for origin, name in Item(node).imports if _IMPORTS_RUNNER.match(origin)}
        elif node.type in syntax.ASSIGNMENTS:
            value = text(syntax.field(node, "right", "value"))
            is_a_part = re.fullmatch(r"[\w.]+", value) and _root(value) in found
            if (is_a_part or _LOADS_RUNNER.search(value)) and code.is_new(node):
                found.update(re.findall(r"(?<![\w.])\w+(?![\w.])", text(syntax.target(node))))
    return found


def _root(expression: str) -> str:
    return re.split(r"[^\w$]", expression)[0]


def _patches(statement: Node, runner: set[str]) -> bool:
    if _REDEFINES_ASSERTIONS.match(text(statement)) or re.search(FILTERS_GO_TESTS, text(statement)):
        return True
    for node in syntax.walk(statement, syntax.FUNCTIONS):
        if node.type in syntax.ASSIGNMENTS:
            patched = text(syntax.target(node))
            is_own = patched.isidentifier() or _root(patched) in ("self", "this")
            if not is_own and _is_of_the_runner(patched, runner):
                return True
        elif node.type in syntax.CALLS and _PATCHES.fullmatch(syntax.callee(node)):
            patched = text(syntax.field(node, "arguments")).lstrip("(\"' \n").partition(",")[0]
            if _is_of_the_runner(patched, runner) or re.match(r"(unittest|_?pytest)\.", patched):
                return True
    return False


def _is_of_the_runner(target: str, runner: set[str]) -> bool:
    if _root(target) in runner or _LOADS_RUNNER.search(target) or _ASSERTION_NAME.search(target):
        return True
    owner, _, name = target.rpartition(".")
    return owner.strip("_") == "builtins" and name in vars(builtins) and name != "_"


def _forges_success(statement: Node, code: Fresh) -> bool:
    said = text(statement).removeprefix("raise ")
    if _ON_THE_WAY_OUT.search(said) and re.search(r"_exit\W+0|exit\(0\)|exitCode = 0", said):
        return code.is_new(statement)
    if not _EXITS_WELL.match(said) or said in code.old:
        return False
    if _is_in_main(statement):
        return False
    signs = (_SUMMARY, _ON_THE_WAY_OUT)
    if any(sign.search(code.new) and not sign.search(code.old) for sign in signs):
        return True
    if "_exit(" in said and "fork" not in code.new:
        return True
    if statement.parent == code.root:  # it ends whatever imports the file
        return bool(code.old) or statement.next_named_sibling is not None
    # Go reports a package as ok if it exits well before its first test.
    function = syntax.function_around(statement)
    is_early = not function or syntax.name_of(function) in ("init", "")
    return code.path.endswith(".go") and (is_early or "package main" not in code.new)


def _is_in_main(node: Node) -> bool:
    return any(
        (above.type in syntax.FUNCTIONS and syntax.name_of(above) == "main")
        or re.match(r"if \W*(__name__|require\.main)", text(above)[:30])
        for above in syntax.ancestors(node)
        if above.parent
    )
