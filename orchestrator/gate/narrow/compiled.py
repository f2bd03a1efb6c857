"""Go and Cargo."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from orchestrator.gate.narrow.command import Command, Narrowed
from orchestrator.gate.reading import Failure

_GO_TEST = re.compile(r"(Test|Example|Fuzz)\w*")
_RUST_TEST = re.compile(r"[\w:#]+")


def for_go(line: str, failures: Sequence[Failure], folder: Path) -> Narrowed | None:
    command = Command.parse(line, folder, "go test")
    # A subtest's printed name is mangled and may be numbered, so its parent runs whole.
    names = sorted({failure.name.partition("/")[0] for failure in failures})
    if not command or command.has("-args") or not all(map(_GO_TEST.fullmatch, names)):
        return None
    if re.search(r"-run[ =]\S*/", line):  # the parent would run subtests that the user left out
        return None
    packages = sorted({failure.suite for failure in failures})
    if {"", "command-line-arguments"}.isdisjoint(packages):
        return _with_packages(command, packages).adding([f"-run=^({'|'.join(names)})$"])
    return command.adding([f"-run=^({'|'.join(names)})$"])


def _with_packages(command: Command, packages: list[str]) -> Command:
    """Go wants its packages side by side, so the new ones stand where the patterns stood."""
    words = command.arguments
    places = [
        place
        for place, word in enumerate(words)
        if word.endswith("/...") and word[0] != "-" and words[place - 1] != "-coverpkg"
    ]
    if not places or not all(re.fullmatch(r"\w[\w./~-]*", package) for package in packages):
        return command
    after = (word for place, word in enumerate(words) if place > places[0] and place not in places)
    return replace(command, arguments=(*words[: places[0]], *packages, *after))


def for_cargo(line: str, failures: Sequence[Failure], folder: Path) -> Narrowed | None:
    command = Command.parse(line, folder, r"cargo( \+\S+)? (test|t)")
    names = sorted({failure.name.removesuffix(" - should panic") for failure in failures})
    # A doctest's name holds its line number, which the next edit moves.
    if not command or not all(map(_RUST_TEST.fullmatch, names)):
        return None
    return command.adding([*(word for word in ("--", "--exact") if not command.has(word)), *names])
