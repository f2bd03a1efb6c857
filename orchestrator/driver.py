"""A run from lock to hand-over. Whatever ends it, the work is kept and the record says why."""

import errno
import os
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from orchestrator import aftermath, sites
from orchestrator.agents.roster import check_payment, chosen_agents, named_agent, require_installed
from orchestrator.findings import Finding, Kind
from orchestrator.gate.plan import plan_gate
from orchestrator.git import GitError, Repo
from orchestrator.handover import hand_over, save_unfinished_turn
from orchestrator.outcomes import EXIT_CODES, CannotProceed, Outcome
from orchestrator.record import tried
from orchestrator.record.lock import locked
from orchestrator.record.model import Run
from orchestrator.record.store import Event, Record, Store, new_run_id
from orchestrator.sandbox import require_bubblewrap
from orchestrator.secrets import Secrets
from orchestrator.session import Session
from orchestrator.settings import Settings
from orchestrator.stopping import Stop
from orchestrator.text import one_line
from orchestrator.workspace import stash
from orchestrator.workspace.in_place import head_has_moved
from orchestrator.workspace.trees import Trees

Play = Callable[[Session], Stop]
Listener = Callable[[Run, Event], None]


def new_run(repo: Repo, command: str, task: str | None) -> Run:
    place = {"checkout": str(repo.root), "subfolder": repo.subfolder}
    return Run.model_validate({"id": new_run_id(), "command": command, "task": task} | place)


class Driver:
    """Making one checks the input; `drive` then needs `process.supervise` to have been called."""

    def __init__(self, repo: Repo, settings: Settings, run: Run) -> None:
        self.repo, self.settings, self.run = repo, settings, run
        self._trees = Trees(repo.git)
        self._agents = chosen_agents(settings)
        self._plan = plan_gate(repo, settings)
        self._session: Session | None = None
        if run.task:
            require_installed(self._agents)
        if settings.reviewer:
            check_payment(reviewer := named_agent(settings.reviewer, settings), settings)
            require_installed([reviewer])
        if settings.sandbox:
            require_bubblewrap()
        self._hidden = _hidden_tests(repo, settings)

    def drive(self, play: Play, listener: Listener) -> Record:
        repo, run, store = self.repo, self.run, Store(self.repo)
        with locked(store, run.id):
            stash.release_stale_lock(repo.common_dir)
            record = Record(store, run, Secrets(os.environ, [repo.root, repo.cwd]), listener)
            try:
                stop = play(self._open(record))
            except Exception as error:  # noqa: BLE001 - the work must be handed over all the same
                stop = _stop_for(error, record)
            try:
                self._close(record, stop)
                aftermath.after_run(repo, self.settings, record)
            except Exception as error:  # noqa: BLE001 - `resume` finds the workspace as it is
                _conclude(run, _stop_for(error, record))
                with suppress(OSError):
                    record.save()
        return record

    def _open(self, record: Record) -> Session:
        repo, run, trees = self.repo, self.run, self._trees
        if run.scratch:
            _release_ref_locks(repo, run)
            sites.recover(repo, record, trees)
        run.outcome = run.exit_code = run.reason = run.next_step = None
        run.started = run.started or time.time()
        run.settings = self.settings.model_dump(exclude_unset=True)
        run.gate = [stage.run for stage in self._plan.stages]
        run.scratch = str(sites.make_scratch(repo, run.id))
        record.save()
        where = "in the checkout" if self.settings.in_place else "in a private copy"
        record.say(f"Run {run.id}, {where}")
        _warn_of_crash_in_place(repo, record)
        found = sites.commit_checkout(repo, trees, self._hidden)
        base = run.base or aftermath.starting_point(repo, self.settings, record, found)
        repo.git("update-ref", f"{run.refs}/base", base)
        run.base = base
        opened = sites.open_site(repo, record, self.settings, trees, found)
        self._session = Session(
            repo, self.settings, record, trees, opened, self._plan, self._agents
        )
        return self._session

    def _close(self, record: Record, stop: Stop) -> None:
        repo, run, session = self.repo, self.run, self._session
        if session:
            save_unfinished_turn(session)
        elif run.agent_at_work:  # the recovery failed, so the old workspace must stay
            _conclude(run, stop)
            return record.save()
        record.save()
        hand_over(repo, record, self._trees, stop)
        if session and self.settings.in_place:
            session.workspace.tidy()
        sites.close_site(repo, record, self._trees, session.workspace.tree if session else None)
        _conclude(run, stop)
        tried.remember(record.store, run)
        return record.save()


def _conclude(run: Run, stop: Stop) -> None:
    run.outcome, run.exit_code = stop.outcome, EXIT_CODES[stop.outcome] + stop.signal
    run.reason, run.next_step = one_line(stop.reason, 600), stop.next_step


def _stop_for(error: Exception, record: Record) -> Stop:
    go_on = "Go on with `untilgreen resume`."
    if isinstance(error, CannotProceed):
        return Stop(error.outcome, error.cause, error.remedy or go_on, signal=error.signal)
    if any(os.strerror(code) in str(error) for code in (errno.ENOSPC, errno.EDQUOT)):
        return Stop(Outcome.FAULT, "The disk is full.", f"Free some space. {go_on}")
    log = record.folder / "fault.log"
    with suppress(OSError):
        log.write_text(record.secrets.mask(traceback.format_exc()), "utf-8", "replace")
    reason = str(error) if isinstance(error, GitError) else f"A fault in untilgreen: {error!r}"
    return Stop(Outcome.FAULT, reason, f"The details are in {log}. {go_on}")


def _warn_of_crash_in_place(repo: Repo, record: Record) -> None:
    for state in record.store.runs.glob(f"*/{sites.GIT_STATE}/state.json"):
        crashed = state.parents[1].name
        note = f"run {crashed} crashed in this checkout, so the start holds its agent's edits"
        if not head_has_moved(repo, state.parent):
            note += f"; `untilgreen resume {crashed}` takes them out"
        record.run.findings.append(Finding(Kind.NOTE, note))
        record.say(note[0].upper() + note[1:], "warning")


def _release_ref_locks(repo: Repo, run: Run) -> None:
    """Those that a killed git left on this run's own refs."""
    branch = repo.common_dir / f"refs/heads/untilgreen/{run.id}.lock"
    for lock in (*(repo.common_dir / run.refs).glob("*.lock"), branch):
        with suppress(OSError):
            lock.unlink()


def _hidden_tests(repo: Repo, settings: Settings) -> Path | None:
    if not settings.hidden_tests:
        return None
    folder = Path(settings.hidden_tests).resolve()
    if not any(path.is_file() for path in folder.rglob("*")):
        cause = f"--hidden-tests needs a folder with files in it, and {folder} is none."
        raise CannotProceed(cause, "Check the path.")
    if folder.is_relative_to(repo.root):
        tracked = repo.git.using(GIT_LITERAL_PATHSPECS="1")("ls-files", "--", folder)
        if tracked or settings.in_place:
            cause = f"The agent could read the hidden tests in {folder}."
            raise CannotProceed(cause, "Move them to a folder outside the repo.")
    return folder
