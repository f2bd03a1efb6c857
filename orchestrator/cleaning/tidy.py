"""Keeps disk use bounded without losing work. Everything here needs the repo's lock."""

import time
from contextlib import suppress
from pathlib import Path

from orchestrator import sites
from orchestrator.cleaning.taken import Holdings
from orchestrator.git import GitError, Repo
from orchestrator.outcomes import CannotProceed
from orchestrator.record.lock import live_run
from orchestrator.record.model import Run
from orchestrator.record.store import ADVICE, MASKS, STATE, Record, Store
from orchestrator.secrets import Secrets
from orchestrator.settings import Settings
from orchestrator.workspace import stash
from orchestrator.workspace.files import remove_tree
from orchestrator.workspace.trees import Trees

_SLIMMED = "slimmed"  # marks an old run that has lost its logs; its time is that of the last look
_KEPT_WHEN_SLIMMED = (STATE, ADVICE, MASKS, "set-aside", _SLIMMED)
_SLIMMED_LOOKED_AT = 3  # in each call, so that its cost does not grow with their number
_PASSING_SCRATCH = ("gate", "doctor", "hook")  # of commands that hold no work
_ABANDONED_AFTER_SECONDS = 24 * 3600
_GITS_OWN_GC_LIMIT = "6700"


def prune(repo: Repo, settings: Settings, store: Store) -> None:
    """Remove old runs that hold nothing, and the logs of those that do. It never fails a run."""
    holdings = Holdings(repo, store)
    with suppress(OSError, GitError):
        old = _old_runs(store, settings.keep_runs)
        for run in old:
            with suppress(OSError, GitError, CannotProceed):
                if run.scratch and not occupies_checkout(store, run):
                    # A crashed run's work goes into commits, where `resume` finds it too.
                    record = Record(store, run, Secrets({}), lambda _run, _event: None)
                    sites.recover(repo, record, Trees(repo.git))
                    store.save(run)
                elif not holdings.of(run):
                    remove(repo, store, run)
                elif not holdings.unfinished(run):
                    _slim(store.runs / run.id)
        remove_leftovers(repo, store)
        if old:
            collect_garbage(repo)


def _old_runs(store: Store, keep: int) -> list[Run]:
    """Runs with rounds are counted apart, so that idle ones cannot push them out."""
    if len(ids := store.ids()) <= keep:
        return []
    looked_at = {
        path.parent.name: path.stat().st_mtime for path in store.runs.glob(f"*/{_SLIMMED}")
    }
    resting = sorted(looked_at, key=looked_at.__getitem__)[_SLIMMED_LOOKED_AT:]
    newest_first = sorted(set(ids).difference(resting), reverse=True)
    old, with_rounds, live = [], 0, live_run(store)
    for position, run_id in enumerate(newest_first):
        with suppress(CannotProceed):  # nobody can tell what an unreadable record holds
            run = store.load(run_id)
            matters = bool(run.rounds or run.result)
            with_rounds += matters
            recent = position < keep or (matters and with_rounds <= keep)
            if run_id != live and (run_id in looked_at or not recent):
                old.append(run)
    return old


def _slim(folder: Path) -> None:
    for path in folder.iterdir():
        if path.name not in _KEPT_WHEN_SLIMMED:
            remove_tree(path)
    (folder / _SLIMMED).touch()


def remove(repo: Repo, store: Store, run: Run) -> list[str]:
    """Remove all that the run made, its record last; return what went with that record."""
    gone = []
    if _branch_is_untouched(repo, run):
        repo.git("update-ref", "-d", f"refs/heads/{run.branch}", str(run.result))
        gone.append(f"the branch {run.branch}")
    if run.stash and any(entry.commit == run.stash for entry in stash.entries(repo)):
        stash.drop(repo, run.id)
        gone.append(f"the stash {stash.PREFIX}{run.id}")
    if run.scratch and run.id in Path(run.scratch).name:
        remove_tree(Path(run.scratch))
        gone.append("its workspace")
    deletions = repo.git.raw("for-each-ref", "--format=delete %(refname)", f"{run.refs}/")
    repo.git("update-ref", "--stdin", stdin=deletions)
    for empty in (repo.common_dir / run.refs, repo.common_dir / "logs" / run.refs):
        with suppress(OSError):
            empty.rmdir()
    remove_tree(store.runs / run.id)
    return gone


def occupies_checkout(store: Store, run: Run) -> bool:
    """An `--in-place` run that crashed: its record holds the user's own index and files."""
    return (store.runs / run.id / sites.GIT_STATE).exists()


def _branch_is_untouched(repo: Repo, run: Run) -> bool:
    """One that the user has added to or checked out is theirs."""
    if not run.branch:
        return False
    about = "--format=%(objectname)%(worktreepath)"
    return repo.git("for-each-ref", about, f"refs/heads/{run.branch}") == run.result


def remove_leftovers(repo: Repo, store: Store) -> None:
    """What killed commands left: folders of runs that never began, and copies without work."""
    for folder in store.runs.iterdir():
        with suppress(OSError):
            folder.rmdir()
    probe = sites.make_scratch(repo, "tidy")  # shows where such folders go, and their prefix
    probe.rmdir()
    prefix = probe.name.partition("tidy-")[0]
    for command in _PASSING_SCRATCH:
        for folder in probe.parent.glob(f"{prefix}{command}-*"):
            with suppress(OSError):
                if time.time() - folder.lstat().st_mtime > _ABANDONED_AFTER_SECONDS:
                    remove_tree(folder)


def collect_garbage(repo: Repo) -> None:
    """Git's usual upkeep, which never happens by itself in a repo that only cron works in."""
    # The last value is untilgreen's own, which turns it off for other commands.
    limits = [_GITS_OWN_GC_LIMIT, *repo.git("config", "--get-all", "gc.auto").splitlines()[:-1]]
    repo.git("-c", f"gc.auto={limits[-1]}", "-c", "gc.autoDetach=false", "gc", "--auto", "--quiet")
