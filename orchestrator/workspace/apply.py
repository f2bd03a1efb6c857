"""Brings a result into the checkout, on top of whatever is there, or changes nothing."""

import os

from orchestrator.git import GitError, Repo
from orchestrator.outcomes import CannotProceed
from orchestrator.units import some
from orchestrator.workspace.byproducts import drop_stale_bytecode
from orchestrator.workspace.files import git_for, is_folder, snapshot, write_files
from orchestrator.workspace.trees import Change, Entry, Trees


def apply(repo: Repo, base: str, result: str, refs: str = "") -> list[str]:
    """Return the paths that changed. The index and HEAD stay as they are. `refs` are the run's."""
    trees = Trees(repo.git)
    present = snapshot(repo, repo.root)
    theirs = {change.path: change.new for change in trees.changes(base, present)}
    if theirs and refs:  # an earlier version that was applied is no edit of the user's
        theirs = dict(theirs.items() - drafts(repo, base, refs))
    ours = trees.changes(base, result)
    merged = trees.edit(present, {c.path: c.new for c in ours if c.path not in theirs})
    if shared := [c for c in ours if c.path in theirs and theirs[c.path] != c.new]:
        merged = _merge(trees, base, merged, shared, result)
    changes = trees.changes(present, merged)
    _refuse_to_overwrite(repo, changes, ours, base, result)
    write_files(git_for(repo, repo.root), {change.path: change.new for change in changes})
    paths = [change.path for change in changes]
    drop_stale_bytecode(repo.root, paths)
    return paths


def drafts(repo: Repo, base: str, refs: str) -> set[tuple[str, Entry | None]]:
    """Every version of a file that a run has had."""
    named = ("for-each-ref", "--format=%(objectname)", f"{refs}/round-*", f"{refs}/edited-*")
    commits, trees = repo.git(*named).split(), Trees(repo.git)
    return {(c.path, c.new) for commit in commits for c in trees.changes(base, commit)}


def _merge(trees: Trees, base: str, into: str, shared: list[Change], result: str) -> str:
    part = trees.edit(trees.tree_of(base), {change.path: change.new for change in shared})
    patch = trees.patch(base, part, "--no-renames", "--binary", "--full-index")
    with trees.index(into) as git:
        try:
            git("apply", "--cached", "--3way", "--whitespace=nowarn", stdin=patch)
        except GitError:
            unmerged = {row.split("\t", 1)[1] for row in git.fields("ls-files", "-z", "--unmerged")}
            raise _conflict(
                sorted(unmerged) or [change.path for change in shared], base, result
            ) from None
        return git("write-tree")


def _refuse_to_overwrite(
    repo: Repo, changes: tuple[Change, ...], ours: tuple[Change, ...], base: str, result: str
) -> None:
    """A new file must not displace what is in no commit, or a file where it needs a folder."""
    intended = {change.path for change in ours}
    removed = {change.path for change in changes if not change.new}
    in_the_way = [change.path for change in changes if change.path not in intended]
    for change in changes:
        if not change.old:
            path = repo.root / change.path
            near = [*path.rglob("*"), path] if is_folder(path) else [path]
            near += [parent for parent in path.parents if repo.root in parent.parents]
            there = [one for one in near if os.path.lexists(one) and not is_folder(one)]
            in_the_way += {str(one.relative_to(repo.root)) for one in there} - removed
    if in_the_way:
        raise _conflict(sorted(set(in_the_way)), base, result)


def _conflict(paths: list[str], base: str, result: str) -> CannotProceed:
    return CannotProceed(
        f"The result conflicts with your changes to {some(paths)}. Nothing was changed.",
        "Commit your work, then resolve the conflict with "
        f"`git cherry-pick {base[:12]}..{result[:12]}`.",
    )
