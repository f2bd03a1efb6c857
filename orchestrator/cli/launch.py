"""What the commands that run the loop share: start it, show it, and print its result."""

import json
from contextlib import suppress
from pkgutil import resolve_name

from orchestrator import aftermath, process
from orchestrator.driver import Driver
from orchestrator.git import Repo
from orchestrator.outcomes import NOTHING_TO_DO, CannotProceed, Outcome
from orchestrator.record.model import Run
from orchestrator.record.result import failed_run, result_of
from orchestrator.report.summary import print_summary
from orchestrator.report.terminal import progress
from orchestrator.settings import Settings

# What each kind of run plays. It is played again, from the record, on `resume`.
PLAYS = {
    "run": "orchestrator.loop:repair",
    "tdd": "orchestrator.tdd:play_tdd",
    "write": "orchestrator.write:play_write",
}


def launch(repo: Repo, settings: Settings, run: Run, *, as_json: bool) -> int:
    process.supervise(keep_awake=True)
    try:
        driver = Driver(repo, settings, run)
        with progress(quiet=settings.quiet) as listener:
            record = driver.drive(resolve_name(PLAYS[run.command]), listener)
    except CannotProceed as error:
        aftermath.notify(repo, settings, failed_run(error))
        raise
    result = record.masked()
    if as_json or not (settings.quiet and result.outcome in NOTHING_TO_DO):
        print_result(result, as_json=as_json)
    aftermath.notify(repo, settings, result)
    return result.exit_code or 0


def print_result(run: Run, *, as_json: bool) -> None:
    if run.outcome is Outcome.AWAITING_APPROVAL:
        resolve_name("orchestrator.tdd.pause:show_tests")(run, stderr=as_json)
    if as_json:
        with suppress(OSError):
            print(json.dumps(result_of(run)), flush=True)
    else:
        print_summary(run)
