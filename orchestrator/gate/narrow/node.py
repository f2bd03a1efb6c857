"""Jest and Vitest, started directly or by a package's script."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from orchestrator.gate.narrow.command import Command, Narrowed
from orchestrator.gate.reading import Failure

_SCRIPT = r"(npm|pnpm|yarn) test|(npm|pnpm|yarn|bun) run(-script)? [\w:.-]+"
_NAME_FILTERS = ("-t", "--testNamePattern")
_FLAGS = ("--", "-i", "--runInBand", "--ci", "--verbose", "--silent", "--coverage", "--run")


def for_jest(line: str, failures: Sequence[Failure], folder: Path) -> Narrowed | None:
    files = sorted({failure.suite for failure in failures})
    command = _runner(line, folder, r"jest(\.js)?|react-scripts test", files)
    titles = _name_filter([failure.name.split(" \u203a ") for failure in failures])
    paths = [f"(^|/){_escaped(file.rpartition('../')[2])}$" for file in files]
    return command.adding(["--coverage=false", *titles, *paths]) if command else None


def for_vitest(line: str, failures: Sequence[Failure], folder: Path) -> Narrowed | None:
    names = [re.sub(r"^\|[^|]*\| ", "", failure.name).split(" > ") for failure in failures]
    files = sorted({name[0] for name in names})
    command = _runner(line, folder, r"vitest(?: run)?", files)
    titles = _name_filter([name[1:] for name in names])
    return command.adding(["--coverage.enabled=false", *titles, *files]) if command else None


def _name_filter(titles: list[list[str]]) -> list[str]:
    """The option that selects these tests; none where their whole files have to run."""
    # A failed hook is named after its `describe` block, so a title may go on.
    patterns = sorted({"( | > | \u203a )".join(map(_escaped, title)) for title in titles})
    option = f"--testNamePattern=(^| )({'|'.join(patterns)})($|\\s)"
    return [option] if all(titles) and Narrowed(option * 2).fits else []


def _escaped(text: str) -> str:
    return re.sub(r"[\\^$.*+?()[\]{}|]", r"\\\g<0>", text)


def _runner(line: str, folder: Path, program: str, files: list[str]) -> Command | None:
    """The command to which the runner's arguments can be added."""
    command = Command.parse(line, folder, program) or _script(line, folder, program)
    if not command or not all((command.folder / file).is_file() for file in files):
        return None
    if command.arguments[:1] == ("run",):  # vitest's subcommand is no path
        command = replace(command, program=(*command.program, "run"))
    return command.without(_NAME_FILTERS).without_paths(_FLAGS)


def _script(line: str, folder: Path, program: str) -> Command | None:
    """A package manager hands further arguments to the last command of the script."""
    command = Command.parse(line, folder, _SCRIPT)
    if not command:
        return None
    try:
        manifest = json.loads((command.folder / "package.json").read_bytes())
        last = manifest["scripts"][command.program[-1]].rpartition("&&")[2]
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return None
    inner = Command.parse(last, folder, program)
    if not inner or inner.has(*_NAME_FILTERS, "--"):
        return None
    if "npm" in command.program and not command.has("--"):
        return replace(command, arguments=(*command.arguments, "--"))
    return command
