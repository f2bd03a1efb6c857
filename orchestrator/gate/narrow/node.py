"""Jest and Vitest, started directly or by a package's script."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from orchestrator.gate.narrow.command import MAX_BYTES, Command, Narrowed
from orchestrator.gate.reading import Failure

_SCRIPT = r"(npm|pnpm|yarn) test|(npm|pnpm|yarn|bun) run(-script)? [\w:.-]+"
_NAME_FILTERS = ("-t", "--testNamePattern")
_FLAGS = ("--", "-i", "--runInBand", "--ci", "--verbose", "--silent", "--coverage", "--run")


def for_jest(line: str, failures: Sequence[Failure], folder: Path) -> Narrowed | None:
    command = _runner(line, folder, r"jest(\.js)?|react-scripts test")
    files = sorted({failure.suite.rpartition("../")[2] for failure in failures})
    if not command or not all(files):
        return None
    titles = _name_filter([failure.name.split(" \u203a ") for failure in failures])
    # A project's name may stand before the path, so a path with a space is known only by its end.
    paths = [f"[/ ]{_escaped(file)}$" for file in files]
    return command.adding(["--coverage=false", *titles, *paths])


def for_vitest(line: str, failures: Sequence[Failure], folder: Path) -> Narrowed | None:
    command = _runner(line, folder, "vitest")
    files = sorted({failure.suite for failure in failures})
    if not command or not all((command.folder / file).is_file() for file in files):
        return None
    titles = _name_filter([failure.name.split(" > ")[1:] for failure in failures])
    return command.adding(["--coverage.enabled=false", *titles, *files])


def _name_filter(titles: list[list[str]]) -> list[str]:
    """The option that selects these tests; none where their whole files have to run."""
    # The runners join a title's parts with a space, but a part may hold the printed separator.
    patterns = sorted({"( | > | \u203a )".join(map(_escaped, title)) for title in titles})
    option = f"--testNamePattern=(^| )({'|'.join(patterns)}) *$"
    return [option] if all(titles) and len(option.encode()) < MAX_BYTES // 2 else []


def _escaped(text: str) -> str:
    return re.sub(r"[\\^$.*+?()[\]{}|]", r"\\\g<0>", text)


def _runner(line: str, folder: Path, program: str) -> Command | None:
    """The command to which the runner's arguments can be added."""
    command = Command.parse(line, folder, program) or _script(line, folder, program)
    if not command:
        return None
    bare = command.without(_NAME_FILTERS).without_paths(_FLAGS)
    if command.has("run") and not bare.has("run"):  # vitest's subcommand is no path
        return replace(bare, program=(*bare.program, "run"))
    return bare


def _script(line: str, folder: Path, program: str) -> Command | None:
    """A package manager hands further arguments to the last command of the script."""
    command = Command.parse(line, folder, _SCRIPT)
    if not command:
        return None
    try:
        manifest = json.loads((command.folder / "package.json").read_bytes())
        last = manifest["scripts"][command.program[-1]].rpartition("&&")[2]
    except OSError, ValueError, LookupError, TypeError, AttributeError:
        return None
    inner = Command.parse(last, folder, program)
    if not inner or inner.has(*_NAME_FILTERS, "--"):
        return None
    if "npm" in command.program and not command.has("--"):
        return replace(command, arguments=(*command.arguments, "--"))
    return command
