"""`untilgreen approve`, and the same question on a terminal."""

import argparse
import os
import select
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from orchestrator import process
from orchestrator.cli import apply, options
from orchestrator.cli.resume import go_on
from orchestrator.cli.steer import add_advice
from orchestrator.git import Repo
from orchestrator.outcomes import EXIT_CODES, CannotProceed, Outcome
from orchestrator.record.lock import wait_until_free
from orchestrator.record.model import Run
from orchestrator.record.store import Store
from orchestrator.report import facts
from orchestrator.tdd.pause import answer
from orchestrator.tdd.state import State, Step
from orchestrator.text import printable
from orchestrator.units import some

EXAMPLES = """\
examples:
  untilgreen approve                                  freeze the tests, and go on to green
  untilgreen approve --comment "Test expiry too"      send them back
  untilgreen apply; $EDITOR tests/; untilgreen approve"""

_QUESTION = "Approve these tests? [y]es, [e]dit them, send back with a [c]omment, [l]ater: "


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [RUN] [options]"
    options.add_run_id(parser)
    parser.add_argument("--comment", metavar="TEXT", help="send the tests back with this comment")
    options.add_loop_options(parser)


def main(args: argparse.Namespace) -> int:
    repo = Repo.find(Path.cwd())
    store = Store(repo)
    wait_until_free(store)
    run = store.find(args.run) if args.run else _latest_with_tests(store)
    code = _approve(repo, run, args.comment, options.flags_of(args), as_json=args.json)
    return code if args.json else ask_at_each_pause(repo, run.id, code)


def _latest_with_tests(store: Store) -> Run:
    latest = store.find(None)
    for run_id in reversed(store.ids()):
        with suppress(CannotProceed):
            if (run := store.load(run_id)).command == "tdd":
                return run
    return latest


def _approve(
    repo: Repo, run: Run, comment: str | None, flags: dict[str, Any], *, as_json: bool
) -> int:
    state = State.of(run) if run.command == "tdd" else State()
    if not state.red or state.step is Step.REFACTOR:
        cause = f"Run {run.id} ({facts.state(run)}) has no tests that wait for approval."
        raise CannotProceed(cause, "`untilgreen runs` lists the others; `tdd` starts one.")
    if run.scratch:
        raise CannotProceed(f"Run {run.id} crashed.", "Go on with `untilgreen resume`.")
    edited = answer(repo, run, send_back=comment is not None)
    if state.step is Step.GREEN and not edited and comment is None:
        cause = f"Run {run.id} ({facts.state(run)}) is past its pause, and its tests are unchanged."
        raise CannotProceed(cause, "Edit them, give a --comment, or use `untilgreen resume`.")
    if comment is not None:
        add_advice(repo, run.id, comment)
    if edited:
        print(printable(f"With your edits to {some(edited, 10)}"), file=sys.stderr)
    return go_on(run, flags, as_json=as_json)


def ask_at_each_pause(repo: Repo, run_id: str, code: int) -> int:
    """`code` is the run's exit code so far. No lock is held while the person thinks."""
    is_attended = sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()
    while is_attended and code == EXIT_CODES[Outcome.AWAITING_APPROVAL]:
        choice = _read_line(f"\n{_QUESTION}")
        if choice is None or (choice := choice[:1].lower()) in ("l", "n", "q"):
            break
        if Store(repo).load(run_id).outcome is not Outcome.AWAITING_APPROVAL:
            print("That was answered elsewhere; see `untilgreen show`.")
            break
        if choice == "e":
            apply.main(argparse.Namespace(run=run_id, round=None))
            print("Edit them there, then answer again.")
        elif choice == "y" or (choice == "c" and (comment := _read_line("Comment: "))):
            run = Store(repo).load(run_id)
            code = _approve(repo, run, comment if choice == "c" else None, {}, as_json=False)
    return code


def _read_line(question: str) -> str | None:
    """None at the end of input or on a signal, which by now raises nothing by itself."""
    print(question, end="", flush=True)
    while not process.driver.stop_signal:
        if select.select([sys.stdin], [], [], 0.2)[0]:
            with suppress(OSError):
                if line := os.read(sys.stdin.fileno(), 65536):
                    return line.decode(errors="replace").strip()
            break
    print()
    return None
