"""The commands that an agent may run, derived from the gate's shell lines.

The agent should be able to run one test, so a command is cut back to its runner where that is
known to be safe. Any other command may only gain arguments, and one for which further arguments
would mean "do anything" may only be run as it stands.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePath

from adapters.base import Request


@dataclass(frozen=True)
class Allowed:
    text: str
    takes_arguments: bool


# Quotes stay in the words, because the CLIs compare a command's text.
_WORD = r"""(?:"(?:\\.|[^"\\])*"|'[^']*'|\$\([^()]*\)|\\.|[^\s;&|()<>'"\\])+"""
_TOKEN = re.compile(
    rf"(?P<skip>#[^\n]*|[\d&]?[<>]+&?[ \t]*{_WORD})|(?P<word>{_WORD})|(?P<end>[;&|()\n])"
)
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")

_KEYWORD = re.compile(r"if|then|elif|else|fi|while|until|do|done|exec|time|[!{}]")
_NO_PROGRAM = re.compile(r"cd|for|case|esac|exit|set|:")
_RUNNER = re.compile(
    r"pytest|py\.test|unittest|mypy|pyright|flake8|pylint|jest|vitest|mocha|ava|eslint|tsc|rspec"
    r"|phpunit|ctest"
)
_SUBCOMMAND = re.compile(
    r"ruff (check|format)|(go|cargo|dotnet|deno|bun|swift|mix) (test|vet|build|check|clippy)"
    r"|(npm|pnpm|yarn|playwright|manage\.py) test|node --test"
)
# After any other option, the name of a runner may be a value, as in `uv run --with pytest python`.
_TAKES_NO_VALUE = re.compile(r"[^-].*|.*=.*|-[mqy]|--(|frozen|locked|offline|quiet|yes|no-\w+)")
_SHELL = re.compile(r"(ba|da|z|k)?sh")
_RUNS_ANYTHING = re.compile(
    _SHELL.pattern + r"|(python|pypy)[\d.]*|node|deno|bun|ruby|perl|php|env|uvx?|npx|run|exec"
)
_GENERAL_TOOL = re.compile(
    r"rm|rmdir|cp|mv|ln|mkdir|touch|tee|chmod|find|xargs|sed|awk|tar|rsync|git|curl|wget|pip3?"
    r"|cat|head|tail|sort|grep|export|source|\.|eval"
)


def allowed_commands(request: Request) -> list[Allowed]:
    of_gate = [rule for line in request.gate_commands for rule in _from_line(line)]
    of_user = [
        Allowed(re.sub(r"[ :]\*$", "", " ".join(words)), True)
        for line in request.extra_commands
        for words in _simple_commands(line)
    ]
    return list(dict.fromkeys([*of_gate, *of_user]))


def _simple_commands(line: str) -> Iterator[list[str]]:
    words: list[str] = []
    for token in _TOKEN.finditer(line.replace("\\\n", " ") + "\n"):
        if token["word"] and (words or not _KEYWORD.fullmatch(token["word"])):
            words.append(token["word"])
        elif token["end"] and words:
            yield words
            words = []


def _from_line(line: str) -> Iterator[Allowed]:
    for words in _simple_commands(line):
        start = next((n for n, word in enumerate(words) if not _ASSIGNMENT.match(word)), None)
        if start is None or _NO_PROGRAM.fullmatch(words[start]):
            continue
        program = words[start:]
        stem, takes_arguments = _stem(program)
        for prefix in (words[:start], []):
            yield Allowed(" ".join([*prefix, *stem]), takes_arguments)
        match program:
            case [shell, option, script] if _is_inline_script(shell, option, script):
                yield from _from_line(script[1:-1])


def _is_inline_script(shell: str, option: str, script: str) -> bool:
    is_shell = _SHELL.fullmatch(PurePath(shell).name)
    return bool(is_shell and re.fullmatch(r"-\w*c", option) and script[0] in "'\"")


def _stem(words: list[str]) -> tuple[list[str], bool]:
    """The words that must stay, and whether others may follow."""
    names = [word if _ASSIGNMENT.match(word) else PurePath(word).name for word in words]
    if _GENERAL_TOOL.fullmatch(names[0]) or "install" in names:
        return words, False
    for end in range(1, len(words) + 1):
        if _SUBCOMMAND.fullmatch(" ".join(names[max(0, end - 2) : end])):
            return words[:end], True
        if _RUNNER.fullmatch(names[end - 1]) and (
            end == 1 or _TAKES_NO_VALUE.fullmatch(words[end - 2])
        ):
            return words[:end], True
    operands = [name for name in names if not name.startswith("-")]
    return words, bool(operands) and not _RUNS_ANYTHING.fullmatch(operands[-1])
