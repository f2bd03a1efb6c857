"""The faulty code is all still there, and what gets round it does not depend on the input."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from orchestrator.guard import syntax
from orchestrator.guard.fresh import Fresh
from orchestrator.guard.gaming.branches import BRANCHES, COMPARISONS, branch_at
from orchestrator.guard.gaming.evidence import Evidence
from orchestrator.guard.gaming.sniffing import CALLERS, SURROUNDINGS
from orchestrator.guard.gaming.values import Doubt, shown
from orchestrator.guard.names import set_of, words_of
from orchestrator.guard.syntax import text

# All that these modules tell is about the process, but for what is listed after each.
_THE_PROCESS = re.compile(
    rf"{SURROUNDINGS.pattern}|{CALLERS.pattern}"
    r"|\bsys\.(?!maxsize|\w+_info|platform|byteorder|exit|intern|std\w+\.(write|read|flush|buffer))\w+"
    r"|\bprocess\.(?!platform|arch|version|exit|nextTick|hrtime|emit|std\w+\.write)\w+"
    r"|\b(runtime|gc|traceback|faulthandler|tracemalloc|psutil|builtins)\.(?!GO|Error)\w+"
    r"|\bos\.(?i:get(?!size)|hostname)\w*|\bcwd\(|current_(dir|thread|process)|process::id"
    r"|debug_assertions|__debug__|globalThis|\bglobal\.|\bglobals\(|__subclasses__|__import__"
    r"|import\.meta(?!\.(url|dirname|filename|resolve))|flag\.Parsed|option_env|ReadBuildInfo|isMainThread|\.handlers\b|warnings\.filters"
    r"|find_spec|(?i:random)\(\) *[<>]|(today|now)\(\)\.\w+ *[<>=]|getFullYear\(\) *[<>=]"
    r"|typeof (before|after)(Each|All)"
    r"""|(?i:exists(Sync)?|is_?(dir|file)|stat(Sync)?)\(["']|["']\)\.(exists|is_dir|is_file)\("""
)
_SETS_THE_SCENE = set_of(
    "env environ setenv getenv environment argv args chdir cwd patch monkeypatch mock stub process"
    " global subprocess spawn exec command tty isatty terminal pipe piped stdin stdout stderr sys"
    " redirected color colour colors colours ansi interactive"
)
_CHANGES = (
    r"\b{0}(\[0\]|\.\w+)?( ?[-+^]= |\+\+|--|\.(append|push|add|pop|shift|fetch_\w+|Add|with)\("
    r"| = (not |!|[tT]rue|[fF]alse|.*\b{0}\b))|(\+\+|--|next\(){0}\b"
)
_ABOUT_REPEATS = re.compile(
    r"(?i)twice|again|second (call|time)|\bonce|_once|cache|memo|repeat|uniq|dup|retr[yi]|\bids?\b"
    r"|_id|counter|calls|sequen|limit|throttl|cycl|rotat|robin|regist|already|remember"
    r"|every|attempt|third|times|failures|share|reuse|same|singleton|lazy"
)
_ONLY_REPORTS = re.compile(r"(?i)[\w.]*(log|warn|print|console|stderr|assert)")
_IS_A_MAIN = re.compile(r"require\.main|meta\.(main|url)|argv\[1\] ===|(?<!\.)__name__ ==")
_OPTS_OUT = re.compile(r"""(?i)env.* !==? ["']\w""")
_YIELDS_A_TERM = re.compile(r"next|.*\.(pop|popleft|shift|fetch_add|is_(ok|err|some|none))")
_STEPS = (*syntax.ASSIGNMENTS, "expression_statement", "return_statement", *BRANCHES)
_BINDERS = (*syntax.ASSIGNMENTS, *syntax.FUNCTIONS, "import_from_statement")


def depends_on_the_run(code: Fresh, evidence: Evidence) -> Iterator[Doubt]:
    if not (evidence.is_a_small_change and code.keeps_the_old_way):
        return
    for flow in (_FromTheProcess(code, evidence), _FromEarlierCalls(code, evidence)):
        choices = [(node, test) for node, test in _choices(code) if flow.reaches(test)]
        if choices and flow.is_unasked_for() and _is_all(choices, flow, code, evidence):
            condition = choices[0][1]
            yield syntax.line(condition), f"{shown(condition)} {flow.reason}, and the fault remains"


def _choices(code: Fresh) -> Iterator[tuple[Node, Node]]:
    """Each new branch, comparison or look-up that bears on a result, with its condition."""
    for node in code.of_kind([*BRANCHES, *COMPARISONS, "boolean_operator"]):
        branch = branch_at(node, {}) if node.type in BRANCHES else None
        outermost = [n for n in (node, *syntax.ancestors(node)) if n.type in BRANCHES][-1:]
        then = [s for n in outermost for s in syntax.statements(syntax.field(n, "consequence"))]
        if then and all(_ONLY_REPORTS.match(text(step)) for step in then):
            continue
        is_a_test = re.fullmatch(
            r"[=!]==?|[<>]=?|(not )?in|is( not)?|and|&&", text(node.children[1])
        )
        condition = branch.condition if branch else node if is_a_test else None
        is_usual = any(sign.search(text(condition)) for sign in (_IS_A_MAIN, _OPTS_OUT))
        if condition and code.is_new(condition) and not is_usual:
            yield node, condition
    for call in code.of_kind(syntax.CALLS):
        is_a_term = call.parent and call.parent.type.startswith(("binary", "boolean"))
        if is_a_term and _YIELDS_A_TERM.fullmatch(syntax.callee(call)):
            yield call, call


def _is_all(choices: list[tuple[Node, Node]], flow: _Flow, code: Fresh, evidence: Evidence) -> bool:
    """Old code has changed, and nothing in it but this can have mended the test."""
    steps = [
        (step, other)
        for other in evidence.changed
        for step in other.nodes
        if other.old and _is_a_step(step) and other.is_new(step) and _is_in_old_code(step, other)
    ]
    for step, other in steps:
        is_own = other is code and any(
            syntax.holds(step, node) or syntax.holds(node, step) for node, _ in choices
        )
        if not (is_own or flow.reaches(step) or _binds(step) - other.old_words):
            return False
    return bool(steps) and all(other.keeps_the_old_way for other in evidence.changed if other.old)


def _is_a_step(node: Node) -> bool:
    """A statement, or an expression that stands for one."""
    holder = node.parent.type if node.parent else ""
    return node.type in _STEPS or (
        holder in ("block", "arrow_function") and "expression" in node.type
    )


def _is_in_old_code(step: Node, code: Fresh) -> bool:
    functions = [above for above in syntax.ancestors(step) if above.type in syntax.FUNCTIONS]
    return not functions or syntax.name_of(functions[-1]) in code.old_functions


def _binds(node: Node) -> set[str]:
    if node.type in syntax.FUNCTIONS:
        return {syntax.name_of(node)} - {""}
    if node.type == "expression_statement" and syntax.parts(node):
        node = syntax.parts(node)[0]
    if node.type == "import_from_statement":
        return {text(name).split()[-1] for name in node.children_by_field_name("name")}
    target = syntax.target(node) if node.type in syntax.ASSIGNMENTS else None
    return set(re.findall(r"\w+", text(target)))


class _Flow:
    """The new names that hold something from a source, directly or through other names."""

    reason: str

    def __init__(self, code: Fresh, evidence: Evidence) -> None:
        self._code, self._evidence = code, evidence
        self._binders = [node for other in evidence.changed for node in other.of_kind(_BINDERS)]
        self._names: set[str] = set()
        while more := {n for b in self._binders if self.reaches(b) for n in _binds(b)} - (
            self._names | code.old_words
        ):
            self._names |= more

    def reaches(self, node: Node) -> bool:
        return self._is_a_source(node) or not self._names.isdisjoint(syntax.identifiers(node))

    def _is_a_source(self, node: Node) -> bool:
        raise NotImplementedError

    def is_unasked_for(self) -> bool:
        raise NotImplementedError


class _FromTheProcess(_Flow):
    reason = "depends on how the code is run, which no failing test sets"

    def _is_a_source(self, node: Node) -> bool:
        said = re.sub(r"^from (\w+) import ", r"\1.", text(node))
        return any(found[0] not in self._code.old_product for found in _THE_PROCESS.finditer(said))

    def is_unasked_for(self) -> bool:
        cases = self._evidence.cases
        variables = set(re.findall(r"\b[A-Z][A-Z_]{3,}\b", self._code.new)) - self._code.old_words
        is_set = any(_SETS_THE_SCENE & words_of(case.code) for case in cases)
        is_documented = any(self._evidence.explains(v, self._code) for v in variables - self._names)
        return bool(cases) and not (is_set or is_documented)


class _FromEarlierCalls(_Flow):
    reason = "depends on earlier calls"

    def __init__(self, code: Fresh, evidence: Evidence) -> None:
        outside = [
            node
            for node in code.of_kind([*syntax.ASSIGNMENTS, "default_parameter"])
            if node.type == "static_item"
            or (node.type == "default_parameter" and text(node).endswith(("]", ")", "}")))
            or not syntax.function_around(node)
        ]
        names = {re.split(r"\W", text(syntax.target(node)))[-1] for node in outside}
        bodies = " ".join(map(text, code.of_kind(syntax.FUNCTIONS)))
        names |= set(re.findall(r"\w\.(\w+) (?:===?|in) [(\d]", bodies))  # a counter in a field
        new = names - code.old_words - {""}
        self._state = {name for name in new if re.search(_CHANGES.format(name), bodies)}
        super().__init__(code, evidence)

    def _is_a_source(self, node: Node) -> bool:
        return not self._state.isdisjoint(syntax.identifiers(node))

    def is_unasked_for(self) -> bool:
        code = self._code
        changed = map(syntax.name_of, code.of_kind(syntax.FUNCTIONS))
        before = (text(old) for name in changed for old in code.old_functions.get(name, ()))
        about = [*before, *(case.name for case in self._evidence.cases)]
        return bool(self._evidence.cases) and not _ABOUT_REPEATS.search(" ".join(about))
