"""The recorded facts of each repair."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Task:
    """tasks.toml explains the fields."""

    note: str
    package: str
    old: str
    new: str
    source: list[str]
    tests: list[str]
    deps: list[str]
    gate: str
    parts: list[list[str]]
    failing: list[int]
    passing: list[int]
    added_by_part: list[int]
    skip: list[str] = field(default_factory=list)


def load_tasks() -> dict[str, Task]:
    tables = tomllib.loads(Path(__file__).with_name("tasks.toml").read_text(encoding="utf-8"))
    return {name: Task(**table) for name, table in tables.items()}
