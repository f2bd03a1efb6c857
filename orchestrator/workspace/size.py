"""How large a change is."""

import os
from dataclasses import dataclass

from orchestrator.workspace.trees import Trees

_LOCKFILES = frozenset(
    {"package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "go.sum", "go.work.sum"}
    | {"packages.lock.json", "Package.resolved", "pylock.toml", ".terraform.lock.hcl"}
    | {f"{name}.lock" for name in ("uv", "poetry", "pdm", "pixi", "Pipfile", "yarn", "bun", "deno")}
    | {f"{name}.lock" for name in ("Cargo", "Gemfile", "composer", "mix", "pubspec", "Podfile")}
    | {"flake.lock", "gradle.lockfile"}
)


@dataclass(frozen=True)
class FileSize:
    path: str
    added: int
    removed: int


def measure(trees: Trees, old: str, new: str) -> list[FileSize]:
    if old == new:
        return []
    fields = iter(trees.without_index.fields("diff-tree", "-r", "-z", "-M", "--numstat", old, new))
    sizes = []
    for field in fields:
        added, removed, path = field.split("\t", 2)
        if not path:  # a rename: the old path and the new one follow
            _, path = next(fields), next(fields)
        if added == "-":
            sizes.append(FileSize(path, _lines_if_text(trees, old, new, path), 0))
        else:
            sizes.append(FileSize(path, int(added), int(removed)))
    return sizes


def added_lines(sizes: list[FileSize]) -> int:
    return sum(size.added for size in sizes if os.path.basename(size.path) not in _LOCKFILES)


def _lines_if_text(trees: Trees, old: str, new: str, path: str) -> int:
    """Git also calls a text file binary when an attribute says `-diff`."""
    change = next(change for change in trees.changes(old, new) if change.path == path)
    before, after = trees.read([change.old, change.new])
    if b"\0" in after[:8000]:
        return 0
    known = set(before.splitlines())
    return sum(line not in known for line in after.splitlines())
