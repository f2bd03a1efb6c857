"""Where a run starts under `--start-from` and `--pr`."""

import shutil
from contextlib import suppress

from orchestrator import process
from orchestrator.findings import Finding, Kind
from orchestrator.git import GitError, Repo
from orchestrator.outcomes import CannotProceed
from orchestrator.publish.remote import (
    RemoteBranch,
    RemoteError,
    holds,
    is_local_branch,
    named_by,
    pushed_to,
)
from orchestrator.record.store import Record
from orchestrator.settings import Settings
from orchestrator.units import counted, some
from orchestrator.workspace.trees import SUBMODULE, Trees

LEFT_OUT = "left out, because it is not pushed"


def choose_start(repo: Repo, settings: Settings, record: Record, checkout: str) -> str:
    if settings.pr and not shutil.which("gh"):
        cause = "--pr needs the GitHub CLI, and PATH has no `gh`."
        raise CannotProceed(cause, "Install it and run `gh auth login`, or drop --pr.")
    name = settings.start_from
    try:
        branch = named_by(repo, name) if name else None
        start = branch.fetch(repo) if branch else None
    except RemoteError as error:
        process.raise_if_interrupted()
        remedy = "Check the branch's name, the network and git's login."
        raise CannotProceed(f"{name} cannot be fetched: {error}.", remedy) from None
    if name and not start:
        start = _local_commit(repo, name)
    if settings.pr and not branch:
        branch, start = _pushed_start(repo, record, name, start or checkout)
    if branch:
        record.run.upstream = [branch.remote, branch.name]
    commit = start or checkout
    record.say(f"Starting from {branch or name}, at {commit[:12]}")
    _note_submodules(repo, record, checkout, commit)
    return commit


def _local_commit(repo: Repo, name: str) -> str:
    with suppress(GitError):
        if commit := repo.git.resolve(f"{name}^{{commit}}"):
            return commit
    remedy = "Give a commit, a tag, a branch, or a remote's branch such as origin/main."
    raise CannotProceed(f"--start-from: there is no commit `{name}`.", remedy)


def base_branch(repo: Repo, name: str | None = None) -> RemoteBranch:
    """The pushed side of the local branch `name`; if that is no branch, of the current one."""
    if not (name and is_local_branch(repo, name)):
        name = repo.git("branch", "--show-current")
    if name and (branch := pushed_to(repo, name)):
        return branch
    if not repo.git("remote"):
        raise CannotProceed("--pr needs a remote, and this repo has none.", "Add one, and push.")
    state = f"the branch {name} was never pushed" if name else "HEAD is on no branch"
    raise CannotProceed(
        f"--pr starts from a pushed commit, and {state}.",
        "Push a branch first, or name a remote one: --start-from origin/main.",
    )


def _pushed_start(
    repo: Repo, record: Record, name: str | None, local: str
) -> tuple[RemoteBranch, str]:
    branch = base_branch(repo, name)
    try:
        tip = branch.fetch(repo)
    except RemoteError as error:
        process.raise_if_interrupted()
        if not (tip := branch.last_known(repo) or ""):
            remedy = "Push the branch, and check the network and git's login."
            raise CannotProceed(f"{branch} cannot be fetched: {error}.", remedy) from None
        _note(record, f"started from {branch} as it was last fetched, because: {error}")
    if name and not is_local_branch(repo, name):
        if holds(repo, tip, local):
            return branch, local
        cause = f"--pr would publish `{name}`, which is not on {branch}."
        raise CannotProceed(cause, f"Push it first, or use --start-from {branch}.")
    head = local if name else repo.git.resolve("HEAD") or tip
    parts = []
    if commits := repo.git("rev-list", head, f"^{tip}").split():
        parts.append(f"{counted(len(commits), 'commit')} ({some([one[:8] for one in commits], 3)})")
    if paths := [change.path for change in Trees(repo.git).changes(head, local)]:
        parts.append(f"uncommitted work on {some(paths)}")
    if parts:
        _note(record, f"{LEFT_OUT} to {branch}: {' and '.join(parts)}")
    return branch, tip


def _note_submodules(repo: Repo, record: Record, checkout: str, start: str) -> None:
    changes = Trees(repo.git).changes(checkout, start)
    if paths := [one.path for one in changes if one.new and one.new.mode == SUBMODULE]:
        _note(record, f"submodules are as in the checkout, not as the start pins: {some(paths)}")


def _note(record: Record, text: str) -> None:
    record.run.findings.append(Finding(Kind.NOTE, text))
    record.say(text[0].upper() + text[1:], "warning")
