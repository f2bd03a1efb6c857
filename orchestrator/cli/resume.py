"""`untilgreen resume`."""

import argparse
import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from orchestrator.aftermath import publish_later
from orchestrator.cli import options
from orchestrator.cli.launch import launch, print_result
from orchestrator.cli.steer import add_advice
from orchestrator.git import Repo
from orchestrator.outcomes import CannotProceed, Outcome
from orchestrator.record.lock import wait_until_free
from orchestrator.record.model import Run
from orchestrator.record.store import Store
from orchestrator.secrets import Secrets, each_text
from orchestrator.settings import Settings
from orchestrator.settings_sources import with_flags

EXAMPLES = """\
examples:
  untilgreen resume                         after a crash, a signal or an outage
  untilgreen resume --max-rounds 10         limits count the whole run, so far included
  untilgreen resume --advice "The rounding rule is in docs/tax.md" --agent claude:opus"""

_CUT_OFF = (None, Outcome.INTERRUPTED, Outcome.AGENT_UNAVAILABLE, Outcome.FAULT)
_NEVER_BEGAN = (Outcome.BAD_INPUT, Outcome.GATE_UNUSABLE)
_DONE = (Outcome.GREEN, Outcome.ALREADY_GREEN, Outcome.FLAKY, Outcome.REPEAT)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [RUN] [options]"
    options.add_run_id(parser)
    parser.add_argument("--advice", metavar="TEXT", help="add this to the agent's prompt")
    options.add_loop_options(parser)


def main(args: argparse.Namespace) -> int:
    repo = Repo.find(Path.cwd())
    store = Store(repo)
    wait_until_free(store)
    run, flags = store.find(args.run), options.flags_of(args)
    if args.advice and run.outcome not in _DONE:
        add_advice(repo, run.id, args.advice)
    if flags.get("pr") and run.outcome is Outcome.GREEN and not run.pull_request:
        run = publish_later(repo, run)
    changes = flags.keys() - {"quiet", "notify_cmd"} or store.advice(run.id)[len(run.advice) :]
    goes_on = run.outcome in (*_CUT_OFF, *_NEVER_BEGAN) or (changes and run.outcome not in _DONE)
    if not goes_on or run.outcome is Outcome.AWAITING_APPROVAL:
        print_result(run, as_json=args.json)
        return run.exit_code or 0
    return go_on(run, flags, as_json=args.json)


def go_on(run: Run, flags: dict[str, Any], *, as_json: bool) -> int:
    if not Path(run.checkout, ".git").exists():  # the repo was moved
        run.checkout = str(Repo.find(Path.cwd()).root)
    repo = replace(Repo.find(Path(run.checkout)), subfolder=run.subfolder)
    unmask = Secrets(os.environ, [repo.root, repo.cwd]).unmask
    saved = (
        {"gate": run.gate} if run.gate and not run.settings.keys() & {"gate", "full_gate"} else {}
    )
    settings = with_flags(each_text(saved | run.settings, unmask), flags)
    if flags.keys() & {"agent", "agent_cmd"}:
        run.agent_index, run.counted_from = 0, len(run.rounds)
    if run.outcome not in _CUT_OFF:
        run.counted_from, run.latest = len(run.rounds), run.result or run.latest
        settings = _with_rounds_left(settings, run, flags)
    run.resumed = True
    return launch(repo, settings, run, as_json=as_json)


def _with_rounds_left(settings: Settings, run: Run, flags: dict[str, Any]) -> Settings:
    played = len(run.rounds)
    if played < settings.max_rounds:
        return settings
    if "max_rounds" in flags:
        cause = f"The run has had {played} rounds, and --max-rounds counts them too."
        raise CannotProceed(cause, f"Give --max-rounds {played + 1} or more.")
    return settings.model_copy(update={"max_rounds": played + settings.max_rounds})
