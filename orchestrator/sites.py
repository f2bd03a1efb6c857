"""Opens the place where a run works, and clears it away, also after a crash."""

import os
import re
import tempfile
from pathlib import Path

from platformdirs import user_cache_path

from orchestrator.findings import Finding, Kind
from orchestrator.gate.plan import project_environment
from orchestrator.git import Repo
from orchestrator.outcomes import CannotProceed
from orchestrator.record.store import Record
from orchestrator.settings import Settings
from orchestrator.workspace.byproducts import GateOutputs
from orchestrator.workspace.checkpoints import Site
from orchestrator.workspace.copy import Copy, share_history
from orchestrator.workspace.files import git_for, remove_tree, snapshot, write_files
from orchestrator.workspace.in_place import (
    InPlace,
    head_has_moved,
    restore_git_state,
    save_git_state,
)
from orchestrator.workspace.toolchains import untie
from orchestrator.workspace.trees import Trees

GIT_STATE = "git-state"
_INSTALLS = re.compile(r"\b(?:install|sync|develop)\b")


def make_scratch(repo: Repo | None, run_id: str) -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or user_cache_path()).resolve() / "untilgreen"
    if not (repo and cache.is_relative_to(repo.root)):
        try:
            cache.mkdir(mode=0o700, parents=True, exist_ok=True)
            return Path(tempfile.mkdtemp(prefix=f"{run_id}-", dir=cache))
        except OSError:
            pass  # a service account may have no home to write to
    return Path(tempfile.mkdtemp(prefix=f"untilgreen-{run_id}-")).resolve()


def copy_root(repo: Repo, scratch: Path) -> Path:
    return scratch / "copy" / (repo.root.name or "repo")


def commit_checkout(repo: Repo, trees: Trees, hidden: Path | None) -> str:
    """HEAD, or a commit on top of it that holds the user's uncommitted work."""
    tree = _checkout_tree(repo, hidden)
    head = repo.git.resolve("HEAD")
    if head and trees.tree_of(head) == tree:
        return head
    return trees.commit(tree, "Uncommitted work at the start of the run", *filter(None, [head]))


def _checkout_tree(repo: Repo, hidden: Path | None) -> str:
    return snapshot(
        repo,
        repo.root,
        skip=lambda path: bool(hidden and (repo.root / path).is_relative_to(hidden)),
    )


def open_site(repo: Repo, record: Record, settings: Settings, trees: Trees, found: str) -> Site:
    """A site that holds the run's base. `found` is a commit of the checkout as it is now."""
    run, scratch = record.run, Path(record.run.scratch)
    if not settings.in_place:
        return open_copy(repo, settings, trees, scratch, found, str(run.base))
    repo.git("update-ref", f"{run.refs}/checkout", found)
    save_git_state(repo, record.folder / GIT_STATE, run.id)
    _turn_into(repo, repo.root, trees, {found}, str(run.base))
    return InPlace(repo, project_environment(), scratch, record.folder / "set-aside")


def open_copy(
    repo: Repo, settings: Settings, trees: Trees, scratch: Path, found: str, base: str
) -> Copy:
    hidden = Path(settings.hidden_tests).resolve() if settings.hidden_tests else None
    left_out = [*_left_out(repo, settings), *filter(None, [hidden])]
    copy = Copy(repo.root, copy_root(repo, scratch), project_environment(), left_out)
    share_history(repo.root, copy.root, base)
    # The user may have saved a file while it was being copied.
    _turn_into(repo, copy.root, trees, {found, _checkout_tree(repo, hidden)}, base)
    commands = [settings.setup or "", *(one.run for one in (*settings.gate, *settings.full_gate))]
    untie(copy, repo.subfolder, installs=any(map(_INSTALLS.search, commands)))
    return copy


def _turn_into(repo: Repo, root: Path, trees: Trees, present: set[str], wanted: str) -> None:
    changes = (change for one in present for change in trees.changes(one, wanted))
    write_files(git_for(repo, root), {change.path: change.new for change in changes})
    (root / repo.subfolder).mkdir(parents=True, exist_ok=True)


def _left_out(repo: Repo, settings: Settings) -> list[Path]:
    patterns = [pattern.strip("/") for pattern in settings.leave_out]
    try:
        return [path for pattern in patterns for path in repo.root.glob(pattern)]
    except ValueError, IndexError, AttributeError:
        cause = f"`leave_out` cannot be {settings.leave_out}."
        raise CannotProceed(
            cause, 'Give paths from the repo\'s root, such as "data/raw".'
        ) from None


def close_site(repo: Repo, record: Record, trees: Trees, holding: str | None) -> None:
    """`holding` is the tree that the site has now, if that is known."""
    run = record.run
    if (state := record.folder / GIT_STATE / "state.json").exists():
        found = repo.git("rev-parse", f"{run.refs}/checkout")
        if not holding:
            holding = snapshot(repo, repo.root, like=found)
            # After a crash, the user's own edits may be among these.
            kept = trees.commit(holding, "The checkout before it was put back", found)
            repo.git("update-ref", f"{run.refs}/before-put-back", kept)
        _turn_into(repo, repo.root, trees, {holding}, found)
        notes = restore_git_state(repo, state.parent, run.refs)
        if (set_aside := record.folder / "set-aside").exists():
            notes.append(f"other files that changed during the run are in {set_aside}")
        run.findings += [Finding(Kind.NOTE, note) for note in notes]
    if run.scratch:
        remove_tree(Path(run.scratch))
        run.scratch = ""


def recover(repo: Repo, record: Record, trees: Trees) -> None:
    """After a crash: commit what the agent left, and clear the old site away."""
    run = record.run
    in_place = (record.folder / GIT_STATE).exists()
    root = repo.root if in_place else copy_root(repo, Path(run.scratch))
    if run.agent_at_work and run.latest and root.is_dir():
        tree = snapshot(repo, root, run.latest, GateOutputs(run.gate_outputs).__contains__)
        if tree != trees.tree_of(run.latest):
            run.latest = trees.commit(tree, "Work found after a crash", run.latest)
            repo.git("update-ref", f"{run.refs}/latest", run.latest)
    run.agent_at_work = False
    state = record.folder / GIT_STATE
    if (state / "state.json").exists() and head_has_moved(repo, state):
        # The commits may be the user's own, made since the crash.
        remove_tree(state)
        note = "HEAD has moved since this run began, so the edits left by its crash stay in place"
        run.findings.append(Finding(Kind.NOTE, note))
    record.save()
    close_site(repo, record, trees, None)
