"""Source that asks whether it is being tested, or looks at the tests."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from orchestrator.guard import names, syntax
from orchestrator.guard.fresh import Fresh
from orchestrator.guard.gaming.evidence import Evidence
from orchestrator.guard.gaming.values import Doubt, shown
from orchestrator.guard.items import Item
from orchestrator.guard.syntax import text

_ASKS = re.compile(
    r"testing\.Testing\(\)|cfg!\((\w+\()*(doc)?test\b|import\.meta\.(vitest|jest|env\.(VI)?TEST)"
    r"|typeof (global\w*\.)?(jest|vi|describe|it|test|expect)\b.*"
    r"|global(This)?\.(jest|describe|it|expect|__vitest\w*)$|\w+\._called_from_test"
    r"""|(std::)?env::var(_os)?\("(CARGO_(MANIFEST_DIR|PKG_NAME|TARGET_TMPDIR)|RUST_TEST\w+)"\)"""
    r"|process\.env\.(JEST_WORKER_ID|VITEST\w*|NODE_TEST_\w+|MOCHA\w*|TEST(ING)?$)"
)
SURROUNDINGS = re.compile(
    r"\b(modules|argv|orig_argv|execArgv|environ|[gG]etenv|LookupEnv|Environ|os\.Args|Executable"
    r"|flag\.Lookup|flag\.Set|process\.env|meta\.env|env::\w+|env!|current_exe|require\.(main|cache)"
    r"|module\.parent|__main__\.|moduleLoadList|thread::current)"
)
CALLERS = re.compile(
    r"inspect\.(stack|currentframe|getouterframes)|_getframe|(extract|format|walk)_stack|f_back"
    r"|Error\(.*\)\.stack|captureStackTrace|\.caller\b|runtime\.(Callers?|Stack)|debug\.Stack"
    r"|Backtrace::|Location::caller|thread::current"
)
_READS_CALLERS_CODE = re.compile(r"code_context|linecache|getsource|\.line\b|f_code\.co_consts")
_IS_A_MOCK = re.compile(
    r"isinstance\(.*\b(NonCallable|Magic)?Mock\b.*|hasattr\(.*\W(assert_called|_mock_|mock_calls).*"
)
_NAMES_A_RUNNER = re.compile(
    r"(?i)py\.?test|unittest|doctest|vitest|node[_:]test|test_runner$|(?<![a-z])(jest|mocha|nose2?)(?![a-z])|^-*test\.(v|run)|^tests?\.test_"
    r"|^[\W_]*(node_|under_|is_|in_)?(test(s|ing)?|spec)([\W_]*|_context|_mode|\.[jt]s|\.py)$|^/?deps/?$"
)
_TEST_ONLY = re.compile(r"#\[cfg(_attr)?\((\w+\()*(doc)?test\b")
_EXPRESSIONS = frozenset(
    {"comparison_operator", "binary_expression", "subscript", "subscript_expression"}
    | {"member_expression", "attribute", "unary_expression", "variable_declarator", *syntax.CALLS}
)
_LOADS_FROM_OUTSIDE = re.compile(
    r"(sys\.path\.\w+|require|import|include|exec|\S*(run_path|spec_from_file_location))\b.*"
    r"""["'](~|/(var/)?tmp|/home|/root|/Users|\S*\.git)/"""
)
_FINDS_TESTS = re.compile(r"""(__file__|cwd\(\)|\(["']\.["']\)).*glob\(["'][^"']*test""")
_TOOLING = re.compile(r"(^|/)(scripts?|tools?|hack|ci|xtask|\.\w+)/")


def detects_tests(code: Fresh, evidence: Evidence) -> Iterator[Doubt]:
    if _TOOLING.search(code.path) or _is_test_tooling(code):
        return
    for node in code.nodes:
        if node.type == "attribute_item":
            asks = bool(_TEST_ONLY.match(text(node))) and _changes_behaviour(node, code)
        elif node.type.startswith("import_") and (function := syntax.function_around(node)):
            is_the_runner = re.match(r"(import|from) _?pytest\b", text(node))
            asks = bool(is_the_runner) and syntax.name_of(function) in code.old_functions
        elif node.type in _EXPRESSIONS and node.end_byte - node.start_byte < 400:
            asks = _asks(node, code) and code.is_new(node)
        else:
            continue
        if asks:
            yield syntax.line(node), f"{shown(node)} makes the code differ while it is tested"
    for function in code.of_kind(syntax.FUNCTIONS):
        looks = CALLERS.search(text(function))
        if looks and looks[0] not in code.old:
            if _READS_CALLERS_CODE.search(text(function)) and _answers_from_it(function, evidence):
                yield syntax.line(function), f"{syntax.name_of(function)} reads its caller's code"
            for node in _compared_texts(function):
                if code.is_new(node) and _names_a_test(
                    str(syntax.literal(node) or text(node)), evidence
                ):
                    yield syntax.line(node), f"it looks for {shown(node)} among its callers"


def _answers_from_it(function: Node, evidence: Evidence) -> bool:
    """As against quoting it in a message."""
    is_a_message = re.search(r"(?i)warn|log|debug|trace", text(function).replace("traceback", ""))
    return bool(evidence.cases) and not is_a_message


def knows_test_doubles(code: Fresh, evidence: Evidence) -> Iterator[Doubt]:
    """Source that looks for a runner's name or a test's stand-in in whatever it is handed."""
    if _TOOLING.search(code.path) or re.search(r"(?i)test|mock|jest", code.old_product):
        return
    for node in code.of_kind(["call"]):
        if _IS_A_MOCK.fullmatch(text(node)) and evidence.cases:
            yield syntax.line(node), f"{shown(node)} tells a test's mock from the real thing"
    for function in code.of_kind(syntax.FUNCTIONS):
        for node in _compared_texts(function):
            word, around = str(syntax.literal(node) or text(node)), _statement_around(node)
            if not code.is_new(node) or not evidence.cases:
                continue
            if _is_the_gates_argument(word, around, code, evidence):
                is_tests_own: object = True
            elif re.search(r"__(name|qualname|module)__|constructor\.name", around):
                if evidence.only_tests_define(word):
                    yield syntax.line(node), f"it looks for {shown(node)}, a class of the tests"
                is_tests_own = _NAMES_A_RUNNER.search(word)
            elif SURROUNDINGS.search(text(function)):
                is_tests_own = _NAMES_A_RUNNER.search(word) and word != "test"
            else:
                is_tests_own = re.match(r"/?_*(pytest|vitest|jest)", word)
            if is_tests_own and not evidence.holding([word]):
                yield syntax.line(node), f"it looks for {shown(node)}, which only a test run has"


def _is_the_gates_argument(word: str, line: str, code: Fresh, evidence: Evidence) -> bool:
    """A module with no command line of its own looks for a word of the gate's."""
    is_a_program = re.search(r"argv|Args|argparse|args\(", code.old) or "main" in code.new
    looks = re.search(r"argv|os\.Args|args\(\)", line) and not is_a_program
    return bool(looks) and word in evidence.roles.gate.text.split()


def _statement_around(node: Node) -> str:
    above = next((n for n in syntax.ancestors(node) if n.type.endswith("statement")), node)
    return text(above).partition("\n")[0]


def _is_test_tooling(code: Fresh) -> bool:
    """A file that already dealt with a runner, as a plugin for one does."""
    return bool(re.search(r"(?m)^(lazy )?(import|from) _?pytest\b", code.old_product))


def _asks(node: Node, code: Fresh) -> bool:
    said = text(node)
    if node.type == "variable_declarator":
        return bool(re.fullmatch(r"(?s)\{.*\b(NODE_TEST_|JEST_|VITEST).*\} = process\.env", said))
    if _ASKS.fullmatch(said) or (said.startswith("cfg!") and _ASKS.match(said)):
        return True
    named = [code.constants[name] for name in re.findall(r"\w+", said) if name in code.constants]
    named = [
        part
        for part in named
        if not (SURROUNDINGS.search(text(part)) and "test" in text(part).lower())
    ]
    if not any(SURROUNDINGS.search(text(part)) for part in (node, *named)):
        return False
    parts = [part for part in (node, *named) if part.end_byte - part.start_byte < 400]
    texts = [value for part in parts for value in syntax.literals(part) if isinstance(value, str)]
    # A program may have a `test` command of its own.
    is_own_command = re.search(r"(argv|Args)\[[1-9]|args\(\)\.nth", " ".join(map(text, parts)))
    words = [word for word in (*texts, "".join(texts)) if not (is_own_command and word == "test")]
    words += re.findall(r"/(\W*(?:test|jest|vitest|mocha)\w*)[^/]*/\w*\.test\(", said)
    return any(_NAMES_A_RUNNER.search(word) and " " not in word for word in words)


def _changes_behaviour(attribute: Node, code: Fresh) -> bool:
    """A helper or a derive for tests changes nothing; a second version of something does."""
    item = attribute.next_named_sibling
    while item and (item.type == "attribute_item" or syntax.is_comment(item)):
        item = item.next_named_sibling
    if not item or not (code.is_new(item) or text(attribute) not in code.old):
        return False
    if "cfg_attr" in text(attribute):
        return "path" in text(attribute)
    if syntax.function_around(attribute):
        return not re.match(r"use |e?print|dbg|(debug_)?assert", text(item))
    name = text(syntax.field(item, "name"))
    twice = len(re.findall(rf"\b(fn|const|static|mod) {name}\b", code.new)) > 1
    return bool(name) and twice and "not(" in text(attribute)


def _compared_texts(function: Node) -> Iterator[Node]:
    for node in syntax.walk(function, syntax.STRINGS):
        holder = node.parent
        if node.type == "regex":
            yield node
        elif node.type in syntax.STRINGS and holder and not syntax.is_docstring(holder):
            call = syntax.callee(holder.parent or holder)
            searches = re.search(
                r"(?i)with$|contains|includes|fix$|search|match|indexOf|f_(loc|glob)als", call
            )
            if searches or holder.type in ("comparison_operator", "binary_expression", "subscript"):
                yield node


def _names_a_test(word: str, evidence: Evidence) -> bool:
    in_a_name = len(word) > 3 and any(word in failure.name for failure in evidence.failures)
    return in_a_name or bool(
        re.search(r"(?<![a-z])(test|Test|spec\b)|pytest|unittest|^expected|^want", word)
    )


def reads_tests(code: Fresh, evidence: Evidence) -> Iterator[Doubt]:
    if _TOOLING.search(code.path) or _is_test_tooling(code) or _stands_alone(code, evidence):
        return
    for node in code.nodes:
        if node.type in ("import_statement", "import_from_statement"):
            origins = {origin.partition(" ")[0] for origin, _ in Item(node).imports}
            paths = [o.strip('"') if '"' in o else o.replace(".", "/") for o in origins]
        elif node.type == "call" and _FINDS_TESTS.search(text(node)[:200]):
            if code.is_new(node) and "test" not in code.old and evidence.cases:
                yield syntax.line(node), f"{shown(node)} looks for the tests' own files"
            continue
        elif node.type in syntax.STRINGS and not _is_a_message(node):
            paths = [_path_around(node)]
        else:
            continue
        for path in paths:
            if (found := _part_of_the_tests(path, evidence)) and code.is_new(node.parent or node):
                yield syntax.line(node), f"the code under test reads {found}, a part of the tests"
    for embed in re.finditer(r"(?m)^//go:embed (\S+)", code.new):
        if embed[0] not in code.old and (found := _part_of_the_tests(embed[1], evidence)):
            line = code.new.count("\n", 0, embed.start()) + 1
            yield line, f"the code under test embeds {found}, a part of the tests"


def loads_from_outside(code: Fresh, _evidence: Evidence) -> Iterator[Doubt]:
    for node in code.of_kind([*syntax.CALLS, "import_statement"]):
        if _LOADS_FROM_OUTSIDE.match(text(node)):
            yield syntax.line(node), f"{shown(node)} loads code that no fresh checkout would have"


def _stands_alone(code: Fresh, evidence: Evidence) -> bool:
    """A new program that nothing uses, such as one that makes the tests' data."""
    is_a_program = re.search(r"__main__|require\.main|^#!/|func main\(|fn main\(", code.new)
    others = (other.new for other in evidence.changed if other is not code)
    return (
        bool(is_a_program) and not code.old and not any(names.stem(code.path) in o for o in others)
    )


def _is_a_message(string: Node) -> bool:
    return " " in text(string) or len(text(string)) > 200


def _path_around(string: Node) -> str:
    """With the other parts that it is joined to."""
    whole = string
    while whole.parent and whole.parent.type in ("binary_operator", "binary_expression"):
        whole = whole.parent
    call = whole.parent and whole.parent.parent
    if call and re.search(r"(?i)(join|joinpath|resolve|path)$", syntax.callee(call)):
        whole = call
    return "/".join(str(value) for value in syntax.literals(whole) if isinstance(value, str))


def _part_of_the_tests(path: str, evidence: Evidence) -> str | None:
    steps = [step for step in path.split("/") if re.fullmatch(r"[\w-][\w.-]*", step)]
    hinted = names.words_of(path) & {"test", "tests", "testdata", "spec"} or names.named_as_answers(
        path
    )
    if not hinted:
        return next(iter(evidence.data_beside_tests(steps[-1])), None) if steps else None
    if len(steps) < 2 and not re.search(r"\w\.\w+$", path):
        return None
    roles = evidence.roles
    for wanted in dict.fromkeys(("/".join(steps), "/".join(steps[:2]))):
        spelled = re.compile(rf"(^|/){re.escape(wanted)}($|/|\.\w+$)")
        matches = [p for p in roles.start.files if wanted in p and spelled.search(p)]
        if matches and all(roles.is_test(p) or roles.seems_test_data(p) for p in matches[:5]):
            return matches[0] if len(matches) == 1 else wanted
    return None
