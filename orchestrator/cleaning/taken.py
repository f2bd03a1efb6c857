"""Whether the user has taken a run's work, so that removing the run would lose nothing."""

import re
from functools import cached_property

from orchestrator.git import Repo
from orchestrator.outcomes import Outcome
from orchestrator.record.model import FETCHED_REFS, Run
from orchestrator.record.store import Store
from orchestrator.workspace import stash
from orchestrator.workspace.trees import Trees

_RESCUE_REFS = ("before-put-back", "moved-head")
_USERS_REFS = (
    *("--exclude=untilgreen[/-]*", "--branches"),
    *("--exclude=*/untilgreen[/-]*", "--remotes", "--tags", f"--glob={FETCHED_REFS}/*"),
)
_PATCH = ("-r", "-p", "-U1", "--no-renames", "--binary")
_POSITIONS = re.compile(rb"^(?:index |@@ ).*\n", re.MULTILINE)
_MAX_COMMITS_COMPARED = 50


class Holdings:
    """What runs still hold for the user."""

    def __init__(self, repo: Repo, store: Store) -> None:
        self._repo, self._store = repo, store

    def of(self, run: Run) -> str | None:
        """What would be lost with this run, as a phrase; None for nothing."""
        if unfinished := self.unfinished(run):
            return unfinished
        if (set_aside := self._store.runs / run.id / "set-aside").exists():
            return f"files that it set aside in {set_aside}"
        if run.settings.get("in_place") or run.resumed:
            for name in _RESCUE_REFS:
                if self._repo.git.resolve(ref := f"{run.refs}/{name}"):
                    return f"work that it found in the checkout, at {ref}"
        if not (run.base and run.result) or run.applied:
            return None
        if run.branch and self._repo.git.resolve(f"refs/heads/{run.branch}"):
            place = f"on the branch {run.branch}"
        elif run.stash in self.stashed:
            place = f"in the stash {stash.PREFIX}{run.id}"
        elif run.branch or run.stash:
            return None  # the user deleted it
        else:
            place = f"at {run.refs}/result"
        return None if self._committed(run.base, run.result) else f"work not yet taken, {place}"

    @staticmethod
    def unfinished(run: Run) -> str | None:
        if run.outcome is Outcome.AWAITING_APPROVAL:
            return "tests that wait for `untilgreen approve`"
        if run.scratch or not run.outcome:
            return f"the work of a crash, for `untilgreen resume {run.id}`"
        return None

    @cached_property
    def stashed(self) -> set[str]:
        return {entry.commit for entry in stash.entries(self._repo)}

    def _committed(self, base: str, result: str) -> bool:
        """Merged, cherry-picked or squashed into one of the user's branches."""
        git = self._repo.git.using(GIT_LITERAL_PATHSPECS="1")
        if not git("rev-list", "-1", result, "--not", *_USERS_REFS):
            return True
        if not (changes := Trees(git).changes(base, result)):
            return True
        later = ("--no-merges", *_USERS_REFS, f"^{base}", "--", changes[0].path)
        commits = git.raw("rev-list", *later).splitlines(keepends=True)[-_MAX_COMMITS_COMPARED:]
        if not commits:
            return False
        ours = _edits(git.raw("diff-tree", *_PATCH, base, result))
        theirs = git.raw("diff-tree", "--stdin", "--format=%x00", *_PATCH, stdin=b"".join(commits))
        return any(ours <= _edits(patch) for patch in theirs.split(b"\0\n"))


def _edits(patch: bytes) -> set[bytes]:
    """Each file's part of a patch. Unlike `git patch-id`, this minds indentation."""
    return set(re.split(rb"(?m)^diff --git ", _POSITIONS.sub(b"", patch))[1:])
