"""What a reader has counted. Counts are exact; what is kept beside them is bounded."""

from dataclasses import dataclass, field, replace
from sys import getsizeof

from orchestrator.gate.reading import Failure

ROOM = 12_000_000  # bytes for each list: 90,000 names, or 40,000 failures, of ordinary length
DETAILED = 300  # failures that keep their excerpt


class Kept[Item: (str, Failure)](list[Item]):
    """A list that takes no more once it has used its room."""

    used = 0
    full = False

    def keep(self, item: Item) -> None:
        if self.full:
            return
        if isinstance(item, str):
            self.used += getsizeof(item)
        else:
            if item.detail and len(self) >= DETAILED:
                item = replace(item, detail="")
            self.used += 100 + getsizeof(item.name + item.message + item.place)
        self.append(item)
        self.full = self.used > ROOM

    def keep_all(self, items: list[Item]) -> None:
        for item in items:
            self.keep(item)


@dataclass
class Tally:
    """One run of one tool, or the sum of several."""

    tools: dict[str, None] = field(default_factory=dict)  # an ordered set
    ran_tests: bool = False
    failing: int = 0
    passed: int = 0
    skipped: int = 0
    unloaded: int = 0  # files or packages that failed to load
    passes_unknown: bool = False
    broken: bool = False
    partial: bool = False
    crashed: bool = False  # it ended before any count
    doubtful: bool = False  # a passing test could have printed this
    failures: Kept[Failure] = field(default_factory=Kept)
    load_errors: Kept[Failure] = field(default_factory=Kept)
    on_console: list[Failure] = field(default_factory=list)
    passed_names: Kept[str] = field(default_factory=Kept)
    skipped_names: Kept[str] = field(default_factory=Kept)

    @property
    def any_ran(self) -> bool:
        return bool(self.failing or self.passed or self.passes_unknown)

    def add(self, other: Tally) -> None:
        self.tools |= other.tools
        self.failing += other.failing
        self.passed += other.passed
        self.skipped += other.skipped
        self.unloaded += other.unloaded
        self.ran_tests |= other.ran_tests
        self.passes_unknown |= other.passes_unknown
        self.broken |= other.broken
        self.partial |= other.partial
        self.crashed |= other.crashed
        self.failures.keep_all(other.failures)
        self.load_errors.keep_all(other.load_errors)
        self.passed_names.keep_all(other.passed_names)
        self.skipped_names.keep_all(other.skipped_names)

    def count(self, failing: int, passed: int, skipped: int) -> None:
        """Take the tool's own totals, in place of what was counted line by line."""
        self.failing, self.passed, self.skipped = failing, max(passed, 0), skipped

    def note_pass(self, name: str) -> None:
        self.passed += 1
        self.passed_names.keep(name)

    def note_skip(self, name: str) -> None:
        self.skipped += 1
        self.skipped_names.keep(name)
