"""What the builders of agents' commands share."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePath

from adapters.base import Payer, Probe, Request


def home(env: Mapping[str, str]) -> Path:
    return Path(env.get("HOME") or Path.home())


def option(flag: str, value: str | None) -> list[str]:
    return [flag, value] if value else []


def private_file(request: Request, name: str, text: str) -> str:
    file = request.scratch / name
    file.touch(mode=0o600)
    file.write_text(text, encoding="utf-8")
    return str(file)


def read_prompt(request: Request) -> str:
    return request.prompt_file.read_text(encoding="utf-8", errors="replace")


def prompt_as_text(request: Request) -> str:
    """The prompt, made so that no CLI takes its start for one of its own commands."""
    prompt = read_prompt(request)
    return f"Task:\n{prompt}" if prompt.lstrip().startswith(("/", "!")) else prompt


def with_input(request: Request, text: str, argv: list[str]) -> list[str]:
    """The command, reading `text` in place of the prompt."""
    if text == read_prompt(request):
        return argv
    return ["/bin/sh", "-c", 'exec "$@" <"$0"', private_file(request, "input", text), *argv]


def words_of(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))


def is_named(file: str, words: set[str]) -> bool:
    return words >= words_of(PurePath(file).stem)


def by_relevance(files: Sequence[str], text: str) -> list[str]:
    """Those that the text names, then the topmost."""
    words = words_of(text)
    return sorted(files, key=lambda file: (not is_named(file, words), file.count("/")))


def most_relevant(request: Request, files: Sequence[str], limit: int) -> list[str]:
    """For a CLI that takes only so many files, and only names that are valid UTF-8."""
    nameable = [file for file in files if not re.search(r"[\ud800-\udfff]", file)]
    return by_relevance(nameable, read_prompt(request))[:limit]


def key_payer(env: Mapping[str, str], variables: Sequence[str]) -> Payer | None:
    name = next((name for name in variables if env.get(name)), None)
    return Payer(f"the API key in {name}", is_api_key=True) if name else None


def install_probes(help_argv: Sequence[str], flags: Sequence[str], install: str) -> list[Probe]:
    return [
        Probe("version", [help_argv[0], "--version"], f"Install it with `{install}`."),
        Probe("flags", help_argv, f"Update it with `{install}`.", flags),
    ]
