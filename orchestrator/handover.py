"""The end of a run: green work goes on a branch, other work in a stash."""

from orchestrator.findings import Finding, Kind
from orchestrator.git import GitError, Repo
from orchestrator.outcomes import Outcome
from orchestrator.progress import best
from orchestrator.record.model import Run
from orchestrator.record.store import Record
from orchestrator.session import Session
from orchestrator.stopping import Stop
from orchestrator.text import one_line
from orchestrator.units import some
from orchestrator.workspace import stash
from orchestrator.workspace.trees import Trees


def save_unfinished_turn(session: Session) -> None:
    if session.run.agent_at_work:
        tree = session.judge.guard.put_back(session.workspace.checkpoint().tree).tree
        session.keep(tree, "latest", "Work of an unfinished round")
        session.run.agent_at_work = False


def hand_over(repo: Repo, record: Record, trees: Trees, stop: Stop) -> None:
    run = record.run
    run.result = run.branch = run.stash = None
    if run.start:
        leader = stop.work or best(run.start, run.rounds)
        run.best_round = leader.number
        if leader.verdict.last.narrowed and stop.outcome is not Outcome.DIFF_TOO_LARGE:
            reason = f"the whole gate has not run on round {leader.number}, so more may fail there"
            run.findings.append(Finding(Kind.NOTE, reason))
    if run.base and (work := _work(run, trees, stop)):
        tree = trees.tree_of(work)
        if stop.outcome is Outcome.GREEN:
            _note_if_untested(run, trees, tree)
            message = record.secrets.mask(_message(run))
            run.result = stop.commit or trees.commit(tree, message, run.base)
            run.branch = _branch(repo, run.id, run.result)
        else:
            message = f"Unfinished work of untilgreen run {run.id} ({stop.outcome})"
            run.result = stop.commit or trees.commit(tree, message, run.base)
            run.stash = stash.store(repo, trees, run.base, tree, run.id)
        run.result_tree = tree
        repo.git("update-ref", f"{run.refs}/result", run.result)
    if run.base and run.resumed:
        stash.drop(repo, run.id, keep=run.stash)


def _work(run: Run, trees: Trees, stop: Stop) -> str | None:
    """The best round; if there is none, or a round was cut off, the latest work."""
    if stop.work:
        return stop.work.commit
    start = trees.tree_of(str(run.base))
    choices = [run.latest, *(one.commit for one in reversed(run.rounds))]
    comparable = not any(one.phase for one in run.rounds)  # phases have different aims
    if run.start and run.latest and comparable and stop.outcome is not Outcome.DIFF_TOO_LARGE:
        leader, latest = best(run.start, run.rounds), trees.tree_of(run.latest)
        judged = [one for one in run.rounds if one.tree == latest and not one.unfinished]
        if leader is not run.start and (judged or latest == start):
            choices.insert(0, leader.commit)
    return next((one for one in choices if one and trees.tree_of(one) != start), None)


def _branch(repo: Repo, run_id: str, commit: str) -> str:
    try:
        repo.git("update-ref", f"refs/heads/untilgreen/{run_id}", commit)
    except GitError:
        if not repo.git.resolve("refs/heads/untilgreen"):  # that branch blocks the folder's name
            raise
        repo.git("update-ref", f"refs/heads/untilgreen-{run_id}", commit)
        return f"untilgreen-{run_id}"
    return f"untilgreen/{run_id}"


def title(run: Run) -> str:
    if run.task:
        return one_line(run.task.strip().splitlines()[0].lstrip("# "), 72)
    names = run.start.verdict.failing_names if run.start else []
    return one_line(f"Fix {some(names, 1)}" if names else "Make the checks pass", 72)


def _message(run: Run) -> str:
    checks = "\n".join(f"    {command}" for command in run.gate)
    return f"{title(run)}\n\nMade by untilgreen run {run.id}. These pass:\n\n{checks}"


def _note_if_untested(run: Run, trees: Trees, tree: str) -> None:
    if not (run.start and run.start.verdict.green):
        return
    before, after = (
        sum(stage.reading.passed or 0 for stage in one.verdict.stages)
        for one in (run.start, run.rounds[(run.best_round or 0) - 1])
    )
    paths = [change.path.lower() for change in trees.changes(run.start.tree, tree)]
    if after <= before and (before or not any("test" in path for path in paths)):
        reason = "no test covers this change: the gate passed before it, and has no new test"
        run.findings.append(Finding(Kind.NOTE, reason))
