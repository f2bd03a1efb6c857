"""The loop: rounds of agent, checkpoint, guard, gate and decision."""

from orchestrator import process
from orchestrator.agents.crew import is_outage
from orchestrator.job import Job
from orchestrator.opening import gate_the_start, stop_before_any_agent
from orchestrator.outcomes import Outcome
from orchestrator.session import Session
from orchestrator.stopping import Stop, is_done

_WORTH_ANOTHER_AGENT = (Outcome.STALLED, Outcome.CIRCLING)


def repair(session: Session) -> Stop:
    """What `untilgreen run` does."""
    start = gate_the_start(session)
    return stop_before_any_agent(session, start) or play(Job(session, start))


def play(job: Job) -> Stop:
    crew = job.session.crew
    job.pick_up()
    while True:
        process.raise_if_interrupted()
        if not (stop := job.decide()):
            play_round(job)
        elif stop.outcome in _WORTH_ANOTHER_AGENT and crew.has_next and job.has_rounds_left:
            crew.hand_over(stop.reason)
            job.go_back_to_best()
        else:
            return stop


def play_round(job: Job) -> None:
    """An outage is no round: its edits stay, and the same round is tried again."""
    crew = job.session.crew
    turn = job.take_turn()
    played = job.judge_turn(turn)
    if not is_outage(turn.report) or is_done(job.start, played):
        crew.patience.retries = 0
        job.record(played)
    elif not (job.is_over_budget or crew.wait_out(turn.report)):
        if job.is_progress(played):
            job.record(played)
        job.settle_best()
        crew.replace(turn.report)
        job.go_back_to_best()
