"""What `write` was asked for, checked before the run begins."""

import os
from collections.abc import Sequence
from glob import glob
from pathlib import Path

from pydantic import BaseModel

from orchestrator.git import Repo, nul_joined
from orchestrator.outcomes import CannotProceed
from orchestrator.prompt import MAX_PROMPT_BYTES
from orchestrator.secrets import is_env_file
from orchestrator.text import read_user_file
from orchestrator.workspace.byproducts import is_cache

MIN_PROMPT_BYTES = 2000


class Order(BaseModel):
    file: str  # from the repo's root
    tests: list[str] = []  # from the repo's root, or absolute where they lie outside it
    prompt_bytes: int = MAX_PROMPT_BYTES


def place_order(repo: Repo, file: Path, tests: Sequence[str], prompt_bytes: int | None) -> Order:
    prompt_bytes = MAX_PROMPT_BYTES if prompt_bytes is None else prompt_bytes
    if not MIN_PROMPT_BYTES <= prompt_bytes <= MAX_PROMPT_BYTES:
        remedy = f"Give a number from {MIN_PROMPT_BYTES} to {MAX_PROMPT_BYTES}."
        raise CannotProceed(f"--prompt-bytes cannot be {prompt_bytes}.", remedy)
    target = _target(repo, file)
    found = dict.fromkeys(path for pattern in tests for path in _matches(repo, pattern))
    return Order(file=target, tests=[p for p in found if p != target], prompt_bytes=prompt_bytes)


def _target(repo: Repo, file: Path) -> str:
    path = Path(os.path.realpath(file))
    name = _from_root(repo, path)
    if not path.is_relative_to(repo.root) or ".git" in Path(name).parts:
        raise CannotProceed(f"{file} is not among the repo's files.", "Name a --file inside it.")
    if path.is_dir() or any(parent.is_file() for parent in path.parents):
        cause = f"{file} is a folder, or lies below a file."
        raise CannotProceed(cause, "Give --file the path of one file.")
    asked = nul_joined([f"./{name}"])
    if is_env_file(name) or repo.git("check-ignore", "-z", "--stdin", stdin=asked, ok=(0, 1)):
        cause = f"{file} is ignored by git or holds secrets, so no commit could carry it."
        raise CannotProceed(cause, "Name another --file, or stop ignoring it.")
    if path.exists():
        read_user_file(path, MAX_PROMPT_BYTES)  # the model must see all of it, as text
    return name


def _matches(repo: Repo, pattern: str) -> list[str]:
    named = [pattern] if os.path.exists(pattern) else sorted(glob(pattern, recursive=True))
    paths = [Path(os.path.realpath(one)) for one in named]
    files = [file for path in paths for file in (path, *sorted(path.rglob("*"))) if file.is_file()]
    names = [_from_root(repo, file) for file in files]
    if kept := [n for n in names if not (is_cache(n) or is_env_file(n) or ".git" in n.split("/"))]:
        return kept
    raise CannotProceed(f"--tests {pattern} matches no file.", "Check the path.")


def _from_root(repo: Repo, path: Path) -> str:
    return str(path.relative_to(repo.root) if path.is_relative_to(repo.root) else path)
