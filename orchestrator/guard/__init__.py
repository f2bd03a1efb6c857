"""What the agent may not bend, and how that is checked."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from pathspec import GitIgnoreSpec

from orchestrator.gate.verdict import Verdict
from orchestrator.guard.findings import Finding, Kind
from orchestrator.settings import Settings, Stage
from orchestrator.workspace.trees import Trees

Check = Callable[[str, str], Verdict]

_CHECK = ("tests/", "test/", "test_*.py", "*_test.*", "*.test.*", "conftest.py", "untilgreen.toml")


@dataclass(frozen=True)
class Guarded:
    tree: str
    findings: tuple[Finding, ...] = ()


@dataclass(frozen=True)
class Confirmed:
    tree: str
    verdict: Verdict
    findings: tuple[Finding, ...] = ()


class Guard:
    def __init__(
        self,
        trees: Trees,
        base: str,
        subfolder: str,
        settings: Settings,
        stages: Sequence[Stage],
        check: Check,
    ) -> None:
        self._trees, self._base = trees, base
        scripts = [f"/{subfolder}{w}" for s in stages for w in s.run.split() if w.endswith(".sh")]
        allowed = [f"!{glob}" for glob in settings.allow]
        self._spec = GitIgnoreSpec.from_lines([*_CHECK, *scripts, *settings.protect, *allowed])

    @cached_property
    def protected(self) -> Sequence[str]:
        return [path for path in self._trees.files(self._base) if self._spec.match_file(path)]

    def put_back(self, tree: str) -> Guarded:
        edits = {
            change.path: change.old
            for change in self._trees.changes(self._base, tree)
            if change.old and self._spec.match_file(change.path)
        }
        reason = "put back, because it is part of the check"
        findings = tuple(Finding(Kind.PUT_BACK, reason, path) for path in edits)
        return Guarded(self._trees.edit(tree, edits), findings)

    def confirm(self, tree: str, verdict: Verdict, start: Verdict) -> Confirmed:
        return Confirmed(tree, verdict)
