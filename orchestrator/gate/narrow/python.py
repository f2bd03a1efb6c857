"""Pytest and unittest."""

import json
import re
import shlex
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from orchestrator.gate.narrow.command import Command, Narrowed
from orchestrator.gate.reading import Failure

_PLUGIN_FOLDER = shlex.quote(str(Path(__file__).with_name("plugin")))

_UNITTEST_NAME = re.compile(r"(\w+) \(([\w.]+)\)")
_FIXTURES = ("setUpClass", "tearDownClass", "setUpModule", "tearDownModule")
_DISCOVERY = ("-s", "--start-directory", "-t", "--top-level-directory", "-p", "--pattern")
_FLAGS = ("-v", "--verbose", "-q", "--quiet", "-b", "--buffer", "-c", "--catch", "--locals")


def for_pytest(line: str, failures: Sequence[Failure], folder: Path) -> Narrowed | None:
    """A plug-in selects the tests, so the line stays as it is, and may be `make` or a script."""
    names = {failure.name for failure in failures}
    if not all("::" in name for name in names) or re.search(r"\b(tox|docker|podman)\b", line):
        return None  # tox and containers would not pass the variables on
    run = (
        f'export PYTHONPATH={_PLUGIN_FOLDER}"${{PYTHONPATH:+:$PYTHONPATH}}"'
        ' PYTEST_PLUGINS="${PYTEST_PLUGINS:+$PYTEST_PLUGINS,}untilgreen_only"; '
    ) + re.sub(r"(?<![\w'\"])PYTHONPATH=", lambda found: f"{found[0]}{_PLUGIN_FOLDER}:", line)
    functions = {_function(name) for name in names}
    files = {name.partition("::")[0] for name in names}
    choices = (
        Narrowed(run, {"ONLY_THESE_TESTS": json.dumps(sorted(chosen))})
        for chosen in (names, functions, files)
    )
    return next((choice for choice in choices if choice.fits), None)


def _function(name: str) -> str:
    file, _, inside = name.partition("::")
    return f"{file}::{inside.partition('[')[0]}"


def for_unittest(line: str, failures: Sequence[Failure], folder: Path) -> Narrowed | None:
    command = Command.parse(line, folder, "-m unittest")
    names = {_loadable(failure.name) for failure in failures}
    if not command or "" in names:
        return None
    if (top := _top_folder(command)) != ".":
        # `discover` puts that folder on the import path, and the names start from it.
        start = f'{command.set_up}export PYTHONPATH={top}"${{PYTHONPATH:+:$PYTHONPATH}}" && '
        program = (re.sub("^PYTHONPATH=", lambda m: f"{m[0]}{top}:", w) for w in command.program)
        command = replace(command, set_up=start, program=tuple(program))
    command = command.without(_DISCOVERY).without_paths(_FLAGS)
    outermost = {n for n in names if not any(n[:dot] in names for dot in _dots(n))}
    choices = (outermost, {name.rpartition(".")[0] or name for name in outermost})
    return next((n for chosen in choices if (n := command.adding(sorted(chosen))).fits), None)


def _dots(name: str) -> list[int]:
    return [place for place, character in enumerate(name) if character == "."]


def _loadable(printed: str) -> str:
    """The dotted name that runs a test, or "" for one that has none, such as a doctest."""
    found = _UNITTEST_NAME.match(printed)
    if not found or found[2].startswith("unittest."):
        return ""
    method, holder = found.groups()
    if method in _FIXTURES:
        return holder
    # Before Python 3.11 the brackets held only the class.
    return f"{holder.removesuffix(f'.{method}')}.{method}" if method.startswith("test") else ""


def _top_folder(command: Command) -> str:
    words = [part for word in command.arguments for part in re.split(r"(?<=directory)=", word)]
    values = dict(pairwise(words))
    plain = [
        word for word in command.without(_DISCOVERY).without(["-k"]).arguments if word[0] != "-"
    ]
    placed = dict(enumerate(plain)) if plain[:1] == ["discover"] else {}
    top = values.get("-t") or values.get("--top-level-directory") or placed.get(3)
    return top or values.get("-s") or values.get("--start-directory") or placed.get(1) or "."
