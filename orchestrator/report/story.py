"""A run with its diffs and without its secrets: what the written reports are drawn from."""

from dataclasses import dataclass

from orchestrator.git import Git, GitError
from orchestrator.record.model import Round, Run
from orchestrator.record.store import masked
from orchestrator.report.patch import Diff, Mask, parse, patch_text

MAX_DIFF_LINES = 20_000  # in one report; a quarter is for the result, the rest for the rounds


@dataclass(frozen=True)
class Story:
    run: Run
    diff: Diff | None  # from the base to the work handed over
    rounds: list[tuple[Round, Diff | None]]  # None where git no longer has the trees
    live: bool = False


def story_of(
    git: Git, run: Run, mask: Mask, *, live: bool = False, max_lines: int = MAX_DIFF_LINES
) -> Story:
    """`git` is that of the repo which holds the run's commits."""

    def diff(old: str | None, new: str | None, room: int) -> Diff | None:
        try:
            return parse(mask(patch_text(git, old, new)), room) if old and new else None
        except GitError:
            return None

    run = Run.model_validate(masked(run, mask))
    share = max_lines * 3 // 4 // max(3, len(run.rounds))
    rounds = [(one, diff(one.from_tree, one.tree, share)) for one in run.rounds]
    return Story(run, diff(run.base, run.work(), max_lines // 4), rounds, live)
