"""What the agent may not bend, and how that is checked. docs/green.md has the rules."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from orchestrator.findings import Finding
from orchestrator.gate.verdict import Verdict
from orchestrator.settings import Settings, Stage
from orchestrator.workspace.trees import Trees
lazy from orchestrator.guard.file_edits import judge
lazy from orchestrator.guard.roles import Roles
lazy from orchestrator.guard.start import Start
lazy from orchestrator.guard.trial import Trial

Check = Callable[[str, str], Verdict]  # runs the whole gate on a tree, for a stated reason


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
        task: str = "",
    ) -> None:
        self._trees, self._check, self._task = trees, check, task
        commands = [stage.run for stage in stages]
        self._roles = Roles(
            Start(trees, base, subfolder), commands, settings.protect, settings.allow
        )
        self._judge = lru_cache(maxsize=4)(lambda tree: judge(self._roles, tree))

    @property
    def protected(self) -> Sequence[str]:
        """The start's files that are protected as a whole."""
        return self._roles.protected

    def put_back(self, tree: str) -> Guarded:
        """Undo the edits to the check. Runs no gate."""
        rulings = self._judge(tree)
        return Guarded(self._trees.edit(tree, rulings.undone), tuple(rulings.findings))

    def confirm(self, tree: str, verdict: Verdict, start: Verdict) -> Confirmed:
        """Whether a green on a tree from `put_back` is true."""
        return Trial(self._roles, self._judge, self._check, start, self._task).confirm(
            tree, verdict
        )
