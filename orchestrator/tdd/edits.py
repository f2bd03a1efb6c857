"""What a person did to the red tests, after bringing them into their own files."""

from orchestrator.git import Repo
from orchestrator.record.model import Run
from orchestrator.tdd.files import roles_in
from orchestrator.workspace.apply import drafts
from orchestrator.workspace.files import snapshot
from orchestrator.workspace.trees import Change, Entry, Trees

_TELLING_LENGTH = 16  # a shorter line could be anyone's


def edits_to(repo: Repo, run: Run, red: str, *, stubs_too: bool) -> dict[str, Entry | None]:
    """Nothing while the checkout lacks these tests: its changes are then other work."""
    trees, base, present = Trees(repo.git), str(run.base), snapshot(repo, repo.root)
    is_test = roles_in(trees, run, red).is_test
    proposed = {change.path: change for change in trees.changes(base, red)}
    theirs = {change.path: change for change in trees.changes(base, present)}
    in_both = [path for path in proposed.keys() & theirs.keys() if is_test(path)]
    if not (run.applied or any(_holds(trees, theirs[path], proposed[path]) for path in in_both)):
        return {}
    earlier = drafts(repo, base, run.refs)

    def is_edit(change: Change) -> bool:
        if (change.path, change.new) in earlier:  # left from before the tests were sent back
            return False
        if change.path not in proposed:
            return is_test(change.path) and not run.settings.get("start_from")
        was_there = run.applied or change.path in theirs
        return was_there and (stubs_too or is_test(change.path))

    return {change.path: change.new for change in trees.changes(red, present) if is_edit(change)}


def _holds(trees: Trees, theirs: Change, proposed: Change) -> bool:
    if not proposed.old:
        return True
    contents = trees.read([proposed.old, proposed.new, theirs.new])
    before, after, present = ({line.strip() for line in text.splitlines()} for text in contents)
    return any(len(line) >= _TELLING_LENGTH for line in (after - before) & present)
