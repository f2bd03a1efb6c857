"""Sorts the agent's changes into work, additions to the check, and edits of the check."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from orchestrator.findings import Finding, Kind
from orchestrator.workspace.trees import SYMLINK, Change, Entry

Content = Entry | bytes | None


@dataclass(frozen=True)
class Edit:
    """A change, with the file's contents before and after it."""

    path: str
    change: Change
    old: bytes
    new: bytes

    @property
    def is_plain(self) -> bool:
        """A regular file stayed one."""
        entries = (self.change.old, self.change.new)
        return all(entry and entry.mode.startswith("100") for entry in entries)

    @property
    def is_link(self) -> bool:
        return self.change.new is not None and self.change.new.mode == SYMLINK


@dataclass
class Rulings:
    undone: dict[str, Content] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    # What only adds to the check is on trial: here is each such file without its additions.
    on_trial: dict[str, Content] = field(default_factory=dict)
    guarded: list[Edit] = field(default_factory=list)  # all but the allowed ones
    source: list[Edit] = field(default_factory=list)
    allowed: list[Edit] = field(default_factory=list)  # edits of the check that the user allows
    retired: list[str] = field(default_factory=list)  # doctests that went with their functions

    def put_back(self, path: str, content: Content, reason: str, line: int | None = None) -> None:
        self.undone[path] = content
        self.findings.append(Finding(Kind.PUT_BACK, reason, path, line))

    def put_back_whole(self, edit: Edit, what: str) -> None:
        done = "restored" if not edit.change.new else "put back" if edit.change.old else "removed"
        reason = f"{done}, because it is {what}, and the check stays as it was at the start"
        line = first_difference(edit.old, edit.new) if edit.is_plain else None
        self.put_back(edit.path, edit.change.old, reason, line)


def first_difference(old: bytes, new: bytes) -> int:
    before, after = old.splitlines(), new.splitlines()
    pairs = enumerate(zip(before, after, strict=False), 1)
    return next((number for number, (a, b) in pairs if a != b), min(len(before), len(after)) + 1)


def inserted_lines(old: bytes, new: bytes) -> list[bytes] | None:
    """The new lines, or None if an old one was changed. A row may have gained its comma."""
    waiting: Iterable[bytes] = iter(new.splitlines())
    inserted = []
    for line in old.splitlines():
        for candidate in waiting:
            if candidate.removesuffix(b",") == line.removesuffix(b","):
                break
            inserted.append(candidate)
        else:
            return None
    return [line for line in (*inserted, *waiting) if line.strip()]
