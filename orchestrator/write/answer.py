"""Finds the code of one file in a model's answer."""

import ast
import re
import warnings
from functools import reduce
from posixpath import basename, splitext
from typing import NamedTuple

from orchestrator.guard import names, syntax
from orchestrator.text import printable
from orchestrator.write.fences import Block, blocks_in

_TAGS = "think|thinking|thought|reasoning"
_THINKING = re.compile(
    rf"\A\s*(?:<({_TAGS})>.*?(?:</\1>|\Z)|Thinking\.\.\.\n.*?\.\.\.done thinking\.)"
    rf"|\A.*?^</(?:{_TAGS})>$",  # some chat templates hold the opening tag themselves
    re.DOTALL | re.MULTILINE | re.IGNORECASE,
)
_END_MARK = re.compile(r"(?:\[end of text\]|<\|\w+\|>|</s>|<end_of_turn>)\Z")
_SENTENCE = re.compile(
    r"(?:\*\*)?(?:[A-Z][a-z']+|I|I'\w+|OK|A)(?:[.!]|[, ](?:[^={};`]|`[^`]*`)*[.:!?])(?:\*\*)?"
    r"|\W*BLOCKED\W*: [^={};\"']*\w \w.*"
)
_LIST_ITEM = re.compile(r"(?:[-*]|\d+\.) .*|\*\*.*\*\*:?")
_DEFINITION = re.compile(
    r"(?m)^(?:(?:export|default|pub|public|static|async) )*"
    r"(?:def|class|function\*?|func|fn|struct|enum|interface|type) +(?!test|Test)(\w+)"
    r"|^export (?:const|let) (\w+)|^(?:const|let) (\w+) *= *(?:async *)?(?:function|\(.*=>|\w+ *=>)"
)
_IMPORT = re.compile(r"(?m)^(?:import|from|use|#include|package)\b.*|^.*\brequire\(.*")
_EXPORT = re.compile(r"(?m)^(?:module\.exports|exports\.|export )")
_PROSE_FILES = (".md", ".markdown", ".mdx", ".rst", ".txt")
_LANGUAGES = (
    "py python python3",
    "js javascript mjs cjs jsx node ts typescript tsx mts cts",
    "sh bash shell zsh",
    "rs rust",
    "go golang",
    "rb ruby",
    "c h cpp c++ cc hpp",
    "md markdown",
    "yml yaml",
)
_ASIDES = re.compile(r"(?:ba|z)?sh|shell|console|(?:plain)?te?xt|output|diff|json|toml|pycon")
_MOST_CUTS = 20
_MOST_BLOCKS = 50


class Answer(NamedTuple):
    code: str  # empty if there is none
    chatter: str


def read_answer(reply: str, path: str) -> Answer:
    text = _THINKING.sub("", printable(reply).removeprefix("\ufeff"), count=1)
    text = _END_MARK.sub("", text.rstrip()).strip("\n")
    lines = text.split("\n")
    blocks = blocks_in(lines)
    if path.endswith(_PROSE_FILES):
        code = _document(lines, blocks, path)
    # Python may hold fences in its strings, whereas JavaScript would read a fence as a string.
    elif not blocks or (path.endswith(".py") and _parses(text, path)):
        code = _unfenced(lines, path)
    else:
        code = _fenced(lines, blocks, path)
    code = re.sub(r"\A\s*\n", "", code.rstrip())
    ours = {line.strip() for line in code.split("\n")}
    inside = {at for block in blocks for at in range(block.first, block.last + 1)}
    rest = (line for at, line in enumerate(lines) if at not in inside and line.strip() not in ours)
    return Answer(code and f"{code}\n", "\n".join(rest).strip())


def _document(lines: list[str], blocks: list[Block], path: str) -> str:
    """A document has code blocks of its own, so only one that wraps all of it is a fence."""
    if blocks and (_language_fits(blocks[0], path) or not (blocks[0].first or blocks[0].info)):
        return _outermost(lines, blocks[0])
    return "" if lines[0].startswith("BLOCKED:") else "\n".join(lines)


def _outermost(lines: list[str], block: Block) -> str:
    fences = [at for at, line in enumerate(lines) if at > block.first and line.startswith("```")]
    return "\n".join(lines[block.first + 1 : fences[-1]]) if fences else block.code


def _fenced(lines: list[str], blocks: list[Block], path: str) -> str:
    filled = [block for block in blocks[:_MOST_BLOCKS] if block.code.strip()]
    if not filled:  # a closing fence with no opening one
        return _unfenced(lines[: blocks[0].first], path)
    best = max(_fitness(block, path) for block in filled)
    candidates = [block for block in filled if _fitness(block, path) == best]
    code = reduce(_combined, (block.code.rstrip() for block in candidates))
    # A bare fence in a docstring looks like the end of the block.
    whole = _outermost(lines, candidates[0])
    return whole if _parses(code, path) is False and _parses(whole, path) else code


def _fitness(block: Block, path: str) -> tuple[bool, ...]:
    """Higher for the file itself than for an example of its use, its output or another file."""
    name, module = basename(path), re.escape(names.stem(path))
    first_line = block.code.lstrip().partition("\n")[0]
    heading = block.caption if len(block.caption.split()) <= 3 else ""
    label = f"{block.info} {heading} {first_line if re.match('#|//', first_line) else ''}"
    files = re.findall(rf"[\w.-]+{re.escape(splitext(name)[1] or name)}\b", label)
    own_import = (
        rf"(?m)^(?:from|import) {module}(?: import|$)|(?:from |require\()['\"].*/{module}\b"
    )
    is_use = re.search(own_import, block.code) or first_line.startswith((">>> ", "$ "))
    return (
        _language_fits(block, path) or not _ASIDES.fullmatch(_language(block)),
        not (files and name not in files),
        not is_use,
        _language_fits(block, path) or bool(_defined(block.code)),
    )


def _language(block: Block) -> str:
    return re.split(r"[\s:{]", block.info.lower())[0]


def _language_fits(block: Block, path: str) -> bool:
    suffix = splitext(path)[1][1:].lower()
    words = next((row.split() for row in _LANGUAGES if suffix in row.split()), [suffix])
    return bool(block.info) and _language(block) in words


def _combined(kept: str, later: str) -> str:
    """A later block revises the earlier one, continues it, or only illustrates it."""
    before, after = _defined(kept), _defined(later)
    if before & after or _alike(kept, later):
        is_excerpt = later in kept or (after < before and len(later) * 2 < len(kept))
        return kept if is_excerpt else later
    only_imports = not _IMPORT.sub("", kept).strip()
    if (before or only_imports) and (after or _EXPORT.search(later)):
        return f"{kept}\n\n{later}"
    return max(kept, later, key=lambda code: (bool(_defined(code)), len(code)))


def _defined(code: str) -> set[str]:
    return {"".join(groups) for groups in _DEFINITION.findall(code)}


def _alike(one: str, other: str) -> bool:
    ours, theirs = (set(re.findall(r"\w+", code)) for code in (one, other))
    return len(ours & theirs) * 4 > len(ours | theirs) * 3


def _unfenced(lines: list[str], path: str) -> str:
    """Without the sentences before and after the code, or the file's name above it."""
    heading = rf"[*`]*(?:File: )?[*`]*(?:[\w./-]*/)?{re.escape(basename(path))}[*`:]*"
    if lines and "." in basename(path) and re.fullmatch(heading, lines[0].rstrip()):
        lines = lines[1:]
    if lines and _parses("\n".join(lines), path) and not _is_sentence(lines[0]):
        return "\n".join(lines)
    while lines and (not lines[0].strip() or _is_sentence(lines[0])):
        lines = lines[1:]
    sentences = [at for at, line in enumerate(lines) if _is_sentence(line)]
    starts = [0, *(at + 1 for at in sentences[:3])]
    ends = [len(lines), *reversed(sentences[:_MOST_CUTS])]
    cuts = ("\n".join(lines[start:end]) for start in starts for end in ends if start < end)
    if code := next((cut for cut in cuts if cut.strip() and _parses(cut, path)), None):
        return code
    end = len(lines)
    for at in reversed(range(len(lines))):
        if _is_sentence(lines[at]):
            end = at
        elif lines[at].strip() and not _LIST_ITEM.fullmatch(lines[at]):
            break
    return "\n".join(lines[:end])


def _is_sentence(line: str) -> bool:
    return bool(_SENTENCE.fullmatch(line.rstrip()))


def _parses(code: str, path: str) -> bool | None:
    """None for a language without a parser here."""
    if not path.endswith(".py"):
        return not syntax.parse(path, code.encode()).has_error if syntax.understands(path) else None
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(code)  # tree-sitter takes some sentences for Python
    except SyntaxError, RecursionError, MemoryError:
        return False
    return True
