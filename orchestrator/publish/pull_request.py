"""`--pr`: green work goes to its remote branch, and a pull request shows the evidence."""

import hashlib
import re

from orchestrator.findings import Finding, Kind
from orchestrator.git import GitError, Repo
from orchestrator.handover import title
from orchestrator.outcomes import CannotProceed
from orchestrator.publish import github, seal
from orchestrator.publish.remote import RemoteBranch, RemoteError, holds
from orchestrator.publish.start import LEFT_OUT, base_branch
from orchestrator.record.model import Run
from orchestrator.record.store import Record
from orchestrator.report import markdown
from orchestrator.report.masks import mask_for
from orchestrator.report.patch import without_hunk_context

_FAILED = "no pull request"
_LFS_POINTER = re.compile(r"^\+oid sha256:[0-9a-f]{64}$", re.MULTILINE)


def publish(repo: Repo, record: Record) -> None:
    """Whatever goes wrong, the run stays green and its work stays on the local branch."""
    run = record.run
    run.findings = [one for one in run.findings if not one.reason.startswith(_FAILED)]
    again = f"`untilgreen resume {run.id} --pr`"
    try:
        run.pull_request = _publish(repo, record, again)
    except (RemoteError, GitError, OSError) as error:
        _give_up(record, str(error), f"Try again with {again}.")
    except CannotProceed as error:
        _give_up(record, error.cause.rstrip("."), error.remedy)
    else:
        run.next_step = f"Review and merge {run.pull_request}"
    record.save()


def _give_up(record: Record, cause: str, remedy: str) -> None:
    record.run.findings.append(Finding(Kind.NOTE, f"{_FAILED}: {cause}"))
    record.run.next_step = (
        f"There is {_FAILED}: {cause}. The work is on {record.run.branch}. {remedy}"
    )
    record.say(f"{_FAILED.capitalize()}: {cause}", "warning")


def _publish(repo: Repo, record: Record, again: str) -> str:
    run, public = record.run, _public(record)
    _require_fit_to_push(repo, record)
    base = RemoteBranch(*run.upstream) if run.upstream else base_branch(repo)
    if not holds(repo, base_tip := base.fetch(repo), str(run.base)):
        cause = f"the run started from work that is not on {base}, so nothing was pushed"
        raise CannotProceed(cause, "Take it with `untilgreen apply`, or start a run with --pr.")
    head = RemoteBranch(base.remote, _branch_name(repo, base, public))
    theirs = head.tip(repo) and head.fetch(repo, into=f"{run.refs}/replaced")
    if theirs and not (seal.is_sealed(repo.git, theirs) or holds(repo, base_tip, theirs)):
        cause = f"{head} has a commit that untilgreen did not make, so it was left alone"
        raise CannotProceed(cause, f"Merge or delete {head}, then run {again}.")
    record.say(f"Pushing to {head}")
    head.push(repo, _seal_result(repo, record), replacing=theirs)
    try:
        body = markdown.pull_request(public)
        return github.open_or_update(repo, base, head.name, title(public), body)
    except RemoteError as error:
        raise RemoteError(f"{head} was pushed, but gh failed: {error}") from None


def _public(record: Record) -> Run:
    """Without secrets, the names of unpushed files, or those of hidden tests."""
    run = record.masked()
    run.findings = [one for one in run.findings if not one.reason.startswith(LEFT_OUT)]
    for one in run.rounds:
        one.findings = [found for found in one.findings if found.kind is not Kind.HIDDEN_TESTS]
    return run


def _require_fit_to_push(repo: Repo, record: Record) -> None:
    """Every commit counts: a secret that a later one removes would still be published."""
    commits = repo.git.raw("rev-list", f"{record.run.base}..{record.run.result}")
    options = ("--stdin", "-r", "-p", "-U0", "-M", "--text", "--format=%B")
    patch = repo.git.raw("-c", "core.quotePath=false", "diff-tree", *options, stdin=commits)
    text = without_hunk_context(patch.decode(errors="replace"))
    bare = re.sub(r"\r?\n[+-]", "\n", text.replace("\0", ""))  # a value over lines, or in UTF-16
    found = record.secrets.found_in(f"{text}\n{bare}")
    if found or mask_for(repo, record.run)(text) != text:
        raise CannotProceed(
            f"the change holds {found[0] if found else 'a secret'}, so nothing was pushed",
            "Take it with `untilgreen apply`, and remove the secret before you push.",
        )
    if _LFS_POINTER.search(text):
        cause = "the change has files in Git LFS, which untilgreen neither reads nor uploads"
        raise CannotProceed(cause, "Push that branch yourself.")


def _branch_name(repo: Repo, base: RemoteBranch, run: Run) -> str:
    """One for each base branch and task."""
    task = " ".join((run.task or "").split())
    key = "\0".join([base.name, run.subfolder, task]).encode(errors="replace")
    words = [
        _slug(base.name),
        _slug(task) if task else "repair",
        hashlib.sha256(key).hexdigest()[:8],
    ]
    # Git cannot have both a branch `untilgreen` and branches below that name.
    blocked = RemoteBranch(base.remote, "untilgreen").tip(repo)
    return f"untilgreen{'-' if blocked else '/'}{'-'.join(filter(None, words))}"


def _slug(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", text.lower())[:30].strip("-")


def _seal_result(repo: Repo, record: Record) -> str:
    run = record.run
    commit, branch = seal.sealed(repo.git, str(run.result)), f"refs/heads/{run.branch}"
    repo.git("update-ref", f"{run.refs}/result", commit)
    if repo.git("for-each-ref", "--format=%(objectname)%(worktreepath)", branch) == run.result:
        repo.git("update-ref", branch, commit)
    run.result = commit
    record.save()
    return commit
