"""What options ask for around a run: another starting point, and things to do with the result."""

from orchestrator.git import Repo
from orchestrator.guard.findings import Finding, Kind
from orchestrator.outcomes import CannotProceed, Outcome
from orchestrator.record.model import Run
from orchestrator.record.store import Record
from orchestrator.settings import Settings
from orchestrator.workspace.apply import apply


def starting_point(repo: Repo, settings: Settings, record: Record, checkout: str) -> str:
    """The commit that a new run starts from. `checkout` holds the user's files as they are."""
    return checkout


def after_run(repo: Repo, settings: Settings, record: Record) -> None:
    """Called with the result handed over and the repo still locked."""
    run = record.run
    if settings.apply and run.outcome is Outcome.GREEN and run.base and run.result:
        try:
            apply(repo, run.base, run.result)
        except CannotProceed as error:
            run.findings.append(Finding(Kind.NOTE, f"not applied: {error.cause}"))
            run.next_step = error.remedy
        else:
            run.applied = True
            run.next_step = "The change is in your files: read it with `git diff`, and commit it."
        record.save()


def notify(repo: Repo, settings: Settings, run: Run) -> None:
    """Called last, on every outcome, with the run's secrets masked."""
