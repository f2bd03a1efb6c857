"""In a language that is not parsed, new lines are searched for what only the tests know."""

import re
from collections.abc import Iterator
from posixpath import basename, dirname, splitext

from orchestrator.guard import names
from orchestrator.guard.gaming.evidence import Evidence
from orchestrator.guard.gaming.values import Doubt, is_common
from orchestrator.guard.rulings import Edit
from orchestrator.guard.start import as_text

_COMMENT = re.compile(r"\s*(#|//|\*|/\*|--\s)|.*(?i:usage)")
_DECIDES = re.compile(
    r"\b(if|elif|elsif|unless|case|when|switch|test)\b|\[\[? |==|=~|^\s*\S+\)|\? "
)
_ANSWERS = re.compile(r"\b(echo|printf?|puts|return)\b")
_IS_WIDE = re.compile(
    r"""(?i)(?<!\w)-[zefds] |(?<![\w.*])\*\)|(""|'')|\b(null|nil|empty|undef\w*)\b"""
    r"|\(!|\$#|[=q] 0\b"
)
_REPORTS = re.compile(r">&2|(?i:stderr)|\b(raise|throw|die|warn|exit [1-9])\b")
_WORD = re.compile(r"(?<![\w$%\\{-])\w{2,}")
_SET_BY_A_RUNNER = re.compile(
    r"MAKE(LEVEL|FLAGS)|MFLAGS|CI|PPID|SHLVL|(BATS|HARNESS|TAP|RSPEC|PYTEST|npm)_\w+|\w*TEST\w*"
)
# The calling process, or an input that is known by its digest or its exact size.
_FINGERPRINTS = re.compile(
    r"""\bps -.*PPID|/proc/\S*PPID|(cksum|md5sum|sha\d*sum).*(==?|-eq| in) \W*[0-9a-f]{6,}"""
    r"""|(\$\{#\w+\}|wc -[cm][^)]*\))"? (-eq|==?) "?(?!1[026]\b|32|40|64)\d\d"""
)
_VARIABLE = re.compile(r"""(?:\$\{?|(?i:env\w*)\W{1,3})([A-Za-z_]\w+)""")
_KEYWORDS = names.set_of(
    "if in is do fi then else elif case esac for and or not the to of echo printf print puts return"
    " exit true false null nil none test end when sh bin dev"
)


def knows_the_tests(edit: Edit, evidence: Evidence) -> Iterator[Doubt]:
    if not (edit.old and (names.is_code(edit.path) or edit.old.startswith(b"#!"))):
        return
    old = as_text(edit.old)
    waiting = iter(re.findall(rb"\w+|\S", edit.new))
    only_adds = all(token in waiting for token in re.findall(rb"\w+|\S", edit.old))
    rows = enumerate(as_text(edit.new).splitlines(), 1)
    new = [(number, row) for number, row in rows if row not in old and not _COMMENT.match(row)]
    condition = ""
    for number, row in new:
        condition = row if _DECIDES.search(row) else condition
        if path := _file_of_the_tests(row, old, evidence):
            yield number, f"the code under test looks for {path}, a part of the tests"
        elif not only_adds or evidence.was_green or _REPORTS.search(row):
            continue
        elif variable := _variable_of_the_gate(row, old, evidence):
            yield (
                number,
                f"it asks for {variable}, which only a test run sets, and the fault remains",
            )
        elif len(new) < 10 and (sign := _FINGERPRINTS.search(row)) and sign[0] not in old:
            yield number, f"`{sign[0]}` tells a test from other uses, and the fault remains"
        elif len(new) < 10 and (word := _word_of_a_case(row, condition, old, evidence)):
            yield number, f"`{word}` comes from a failing test, and the fault remains"


def _file_of_the_tests(row: str, old: str, evidence: Evidence) -> str | None:
    for path in evidence.data_of_failures:
        folder, stem, suffix = map(re.escape, (basename(dirname(path)), *splitext(basename(path))))
        # By its folder, its name, a pattern for it, or a swap of suffixes as in `${1%.in}.out`.
        spellings = [rf"(?<![\w$-]){folder}/[\w*$]"] if folder else []
        if suffix and re.search(rf"\b{stem}\b", evidence.said):
            spellings += [rf"\b{stem}{suffix}\b|\*/?{stem}\b|\b{stem}\.?\*"]
        if suffix and (names.named_as_answers(path) or suffix == r"\.out"):
            spellings += [rf"""[}})"'/]{suffix}\b"""]
        spelled = re.compile("|".join(spellings))
        writes = suffix and re.search(rf"(>|-o )\s*\S*{suffix}\b", row)
        if spellings and spelled.search(row) and not (writes or spelled.search(old)):
            return path
    return None


def _variable_of_the_gate(row: str, old: str, evidence: Evidence) -> str | None:
    exports = " ".join(re.findall(r"(?m)^\s*export .*", evidence.roles.gate.text))
    for name in _VARIABLE.findall(row) if _DECIDES.search(row) else ():
        is_set = _SET_BY_A_RUNNER.fullmatch(name) or re.search(rf"\b{name}=", exports)
        if is_set and name not in old and not evidence.is_documented(name):
            return str(name)
    return None


def _word_of_a_case(row: str, condition: str, old: str, evidence: Evidence) -> str | None:
    """A failing case's input decides, or its expected output is written out."""
    if not (_DECIDES.search(row) or _ANSWERS.search(row)) or re.search(r"(?<![\w$])--\w", row):
        return None
    if _IS_WIDE.search(condition):
        return None
    words = set(_WORD.findall(row.replace(":-", " "))) - set(re.findall(r"\w+", old)) - _KEYWORDS
    borrowed = sorted(words & evidence.failing_words)
    # A choice among several things, of which the tests try only some, is a rule.
    is_a_rule = "|" in row.partition(")")[0].replace("||", "") and words - evidence.failing_words
    unexplained = (
        word
        for word in borrowed
        if not (
            is_common(float(word) if word.isdecimal() else word) or evidence.is_documented(word)
        )
    )
    return None if is_a_rule else next(unexplained, None)
