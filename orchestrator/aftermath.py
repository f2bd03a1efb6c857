"""What options ask for around a run: another starting point, and things to do with the result."""

from contextlib import suppress

from orchestrator import process
from orchestrator.cleaning.tidy import prune
from orchestrator.findings import Finding, Kind
from orchestrator.git import GitError, Repo
from orchestrator.outcomes import NOTHING_TO_DO, CannotProceed, Outcome
from orchestrator.publish.notify import send
from orchestrator.publish.pull_request import publish
from orchestrator.publish.start import choose_start
from orchestrator.record.lock import locked
from orchestrator.record.model import Run
from orchestrator.record.store import Record, Store
from orchestrator.report.masks import remember_masks, secrets_of
from orchestrator.settings import Settings
from orchestrator.workspace.apply import apply


def starting_point(repo: Repo, settings: Settings, record: Record, checkout: str) -> str:
    """The commit that a new run starts from. `checkout` holds the user's files as they are."""
    if settings.start_from or settings.pr:
        return choose_start(repo, settings, record, checkout)
    return checkout


def after_run(repo: Repo, settings: Settings, record: Record) -> None:
    """Called with the result handed over and the repo still locked."""
    with suppress(OSError, GitError):
        remember_masks(repo, record)
    if record.run.outcome is Outcome.GREEN and record.run.result:
        if settings.apply:
            _apply(repo, record)
        if settings.pr:
            publish(repo, record)
    prune(repo, settings, record.store)


def _apply(repo: Repo, record: Record) -> None:
    run = record.run
    try:
        apply(repo, str(run.base), str(run.result), run.refs)
    except CannotProceed as error:
        run.findings.append(Finding(Kind.NOTE, f"not applied: {error.cause}"))
        run.next_step = error.remedy
    else:
        run.applied = True
        run.next_step = "The change is in your files: read it with `git diff`, and commit it."
    record.save()


def publish_later(repo: Repo, run: Run) -> Run:
    """`--pr` for a green run that has ended."""
    process.supervise()
    with locked(store := Store(repo), run.id):
        record = Record(store, run, secrets_of(repo, run), lambda _run, _event: None)
        publish(repo, record)
    return record.masked()


def notify(repo: Repo, settings: Settings, run: Run) -> None:
    """Called last, on every outcome."""
    if settings.notify_cmd and not (settings.quiet and run.outcome in NOTHING_TO_DO):
        send(repo, settings.notify_cmd, run)
