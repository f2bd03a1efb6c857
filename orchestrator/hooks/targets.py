"""The files that a tool call would change.

Of a shell command, only the plain cases are read. The Stop hook finds the rest by their effect.
"""

import glob
import os
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress

from orchestrator.hooks.protocol import Event
lazy from adapters.events import patched_paths

_EDITORS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
_LONGEST_COMMAND = 4000
# A comment, an operator, or a word with its quotes. shlex alone cannot tell `>` from `'>'`.
_TOKEN = re.compile(
    r"""\#[^\n]* | &?>[>|&]? | <+ | [;|&()\n]
    | (?: '[^']*'? | "(?:\\.|[^"\\])*"? | \\. | [^\s;|&()<>'"\\] )+""",
    re.VERBOSE | re.DOTALL,
)
_CHANGES_ALL_OPERANDS = ("rm", "unlink", "tee", "truncate")
_IN_PLACE = re.compile(r"--in-place.*|-[Enprz]*i.*")


def targets(event: Event) -> Iterator[str]:
    """Absolute paths. A folder stands for all that is in it."""
    given = event.tool_input
    command = str(given.get("command") or "")
    paths = []
    if event.tool in _EDITORS:
        paths = [str(given[key]) for key in ("file_path", "notebook_path") if given.get(key)]
    elif event.tool == "Bash":
        yield from _shell_targets(command, event.cwd)
    if event.tool == "apply_patch" or re.search(r"\bapply_patch\s*(<<|['\"])", command):
        paths = [path.strip() for path in patched_paths(f"{command}\n")]
    yield from (_absolute(event.cwd, path) for path in paths)


def _shell_targets(line: str, cwd: str) -> Iterator[str]:
    for words, redirected in _commands(line):
        yield from (_absolute(cwd, path) for path in redirected)
        program, *arguments = (words[1:] if words[:1] == ["git"] else words) or [""]
        operands = [_absolute(cwd, word) for word in arguments if not word.startswith("-")]
        if program == "cd" and operands:
            cwd = operands[0]
        elif program in ("mv", "cp") and len(operands) > 1 and "-t" not in arguments:
            *sources, target = operands
            yield from sources if program == "mv" else ()
            inside = [os.path.join(target, os.path.basename(source)) for source in sources]
            yield from filter(os.path.isfile, [target, *inside])
        elif program in ("sed", "perl") and any(map(_IN_PLACE.fullmatch, arguments)):
            yield from filter(os.path.isfile, _expanded(operands))
        elif program in _CHANGES_ALL_OPERANDS and "--cached" not in arguments:
            yield from _expanded(operands)


def _commands(line: str) -> Iterator[tuple[list[str], list[str]]]:
    """Each simple command's words, and the files that its output goes to."""
    up_to_document = re.sub(r"(?s)(<<[^\n]*)\n.*", r"\1", line[:_LONGEST_COMMAND])
    tokens = iter(_TOKEN.findall(f"{up_to_document}\n"))
    words: list[str] = []
    redirected: list[str] = []
    with suppress(ValueError):  # a quote that never closes
        for token in tokens:
            if token in (">", ">>", ">|", "&>", "&>>"):
                redirected += shlex.split(next(tokens, ""))
            elif token in ("<", "<<", "<<<", ">&"):
                next(tokens, "")
            elif token[0] in ";|&()\n":
                yield words, redirected
                words, redirected = [], []
            elif not token.startswith("#"):
                words += shlex.split(token)


def _expanded(paths: list[str]) -> Iterator[str]:
    for path in paths:
        yield from [path] if os.path.lexists(path) else glob.iglob(path)


def _absolute(cwd: str, path: str) -> str:
    return os.path.normpath(os.path.join(cwd, os.path.expanduser(path.replace("\0", ""))))
