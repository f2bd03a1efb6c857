"""Whether a run could work tonight. No check calls a model."""

import os
import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from adapters.base import Probe
from orchestrator import process
from orchestrator.agents import roster
from orchestrator.cleaning import tidy
from orchestrator.cleaning.taken import Holdings
from orchestrator.driver import Driver, new_run
from orchestrator.gate.verdict import StageResult
from orchestrator.git import Repo
from orchestrator.opening import gate_the_start
from orchestrator.outcomes import CannotProceed, Outcome
from orchestrator.publish.remote import RemoteError, call
from orchestrator.record.lock import locked
from orchestrator.session import Session
from orchestrator.settings import Settings
from orchestrator.stopping import Stop
from orchestrator.text import ends_of, one_line
from orchestrator.units import duration, some

SLOW_FAST_GATE_SECONDS = 60
SLOW_FULL_GATE_SECONDS = 600
_PROBE_SECONDS = 60
_PASSED = {
    "flags": "it has every flag that untilgreen passes",
    "login": "there is one; only a model call could show that it is valid",
    "sandbox": "it starts",
}


@dataclass(frozen=True)
class Check:
    name: str
    status: Literal["ok", "warn", "fail"]
    detail: str
    remedy: str = ""
    outcome: Outcome | None = None  # how a run would end


def examine(repo: Repo, settings: Settings) -> Iterator[Check]:
    """Needs `process.supervise` to have been called."""
    agents = roster.chosen_agents(settings)
    reviewer = [roster.named_agent(settings.reviewer, settings)] if settings.reviewer else []
    probed: set[str] = set()
    for agent in [*agents, *reviewer] if agents else [None]:
        try:
            roster.require_installed([agent] if agent else [])
        except CannotProceed as error:
            yield _failed("agent", error)
        if agent and agent.is_installed:
            yield _introduced(repo, agent, settings)
            if agent.adapter.PROGRAM not in probed:
                probed.add(agent.adapter.PROGRAM)
                yield from (_probe(agent, probe) for probe in agent.adapter.probes(os.environ))
    if settings.pr:
        yield _github(repo)
    yield from _gate(repo, settings)


def _failed(name: str, error: CannotProceed) -> Check:
    return Check(name, "fail", error.cause, error.remedy, error.outcome)


def _introduced(repo: Repo, agent: roster.Agent, settings: Settings) -> Check:
    # Only a plain first word can be looked up without running the command.
    if agent.is_command and (word := re.match(r"[\w./+-]+(?= |$)", agent.args[0])):
        env = dict(os.environ)
        if _run(process.shell(f"command -v -- {word[0]}", env), repo.cwd)[0].code:
            remedy = "Install it, or add its folder to PATH."
            cause = f"{agent.name}: there is no `{word[0]}`"
            return Check("agent", "fail", cause, remedy, Outcome.AGENT_UNAVAILABLE)
    return Check("agent", "ok", roster.introduction(agent, settings))


def _probe(agent: roster.Agent, probe: Probe) -> Check:
    name = f"{agent.adapter.PROGRAM} {probe.name}"
    exit_, said = _run(probe.argv)
    last_line = one_line(said.strip().rpartition("\n")[2].strip("}"), 200)
    if exit_.code or exit_.ended:
        cause = ": ".join(filter(None, [exit_.ended or f"exit code {exit_.code}", last_line]))
    elif missing := [word for word in probe.expect if word not in said]:
        cause = f"it lacks {some(missing)}"
    else:
        return Check(name, "ok", _PASSED.get(probe.name) or last_line)
    return Check(name, "fail", cause, probe.remedy, Outcome.AGENT_UNAVAILABLE)


def _run(argv: Sequence[str], cwd: Path | None = None) -> tuple[process.Exit, str]:
    with tempfile.TemporaryDirectory(prefix="untilgreen-") as folder:
        output = Path(folder, "output")
        exit_ = process.run(
            argv, cwd=cwd or Path(folder), env=os.environ, stdout=output, timeout=_PROBE_SECONDS
        )
        process.raise_if_interrupted()
        return exit_, ends_of(output, 100_000)


def _github(repo: Repo) -> Check:
    try:
        call(repo, "gh", "auth", "status", timeout=_PROBE_SECONDS)
    except RemoteError as error:
        remedy = "Install the GitHub CLI and run `gh auth login`, or set GH_TOKEN."
        return Check("gh login", "fail", str(error), remedy, Outcome.BAD_INPUT)
    return Check("gh login", "ok", "logged in")


def _gate(repo: Repo, settings: Settings) -> list[Check]:
    """The opening of a real run, so that the start, the copy and the set-up are all tried."""
    checks: list[Check] = []

    def play(session: Session) -> Stop:
        where = "the checkout" if settings.in_place else "a private copy"
        confined = ", under bubblewrap" if settings.sandbox else ""
        checks.append(
            Check("workspace", "ok", f"{where} at {str(session.run.base)[:12]}{confined}")
        )
        checks.extend(Check("start", "warn", one.reason) for one in session.run.findings)
        stages = _every_stage(session)
        checks.extend(map(_stage, stages))
        checks.extend(speed([stage.seconds for stage in stages], len(session.plan.fast)))
        return Stop(Outcome.ALREADY_GREEN, "`doctor` only tried the gate.", "Nothing to do.")

    try:
        driver = Driver(
            repo, settings.model_copy(update={"reviewer": None}), new_run(repo, "run", None)
        )
        record = driver.drive(play, lambda _run, _event: None)
    except CannotProceed as error:
        if error.outcome is Outcome.LOCKED:
            return [Check("gate", "warn", f"not tried. {error.cause}", error.remedy)]
        return [_failed("gate", error)]
    run = record.run
    if held := Holdings(repo, record.store).of(run):
        checks.append(Check("workspace", "warn", f"run {run.id} holds {held}"))
    elif run.outcome is not Outcome.FAULT:  # its log stays
        with suppress(CannotProceed), locked(record.store, ""):
            tidy.remove(repo, record.store, run)
    process.raise_if_interrupted()
    if run.outcome is not Outcome.ALREADY_GREEN:
        name = "gate" if checks else "workspace"
        checks.append(Check(name, "fail", str(run.reason), str(run.next_step), run.outcome))
    return checks


def _every_stage(session: Session) -> list[StageResult]:
    """Those after a red one too: tonight's run will get to them."""
    results = list(gate_the_start(session).verdict.stages)
    for stage in session.gate.stages[len(results) :]:
        try:
            results.append(session.gate.run_stage(stage))
        finally:
            session.workspace.after_gate(session.judge.protected.__contains__)
    return results


def _stage(stage: StageResult) -> Check:
    detail = f"`{one_line(stage.name)}`: {stage.objection or 'green'} ({duration(stage.seconds)})"
    if str(stage.objection).startswith(process.TIMED_OUT):
        return Check("gate", "warn", detail, "Unless a hang is the fault, raise --gate-timeout.")
    if stage.is_unusable:
        return Check("gate", "warn", detail, "Correct it, unless it needs the red stage's output.")
    return Check("gate", "ok", detail)


def speed(seconds: list[float], fast_stages: int) -> Iterator[Check]:
    """`seconds` has each stage's time, the fast gate's first."""
    if (fast := sum(seconds[:fast_stages])) > SLOW_FAST_GATE_SECONDS:
        detail = f"the fast gate takes {duration(fast)}, more than {SLOW_FAST_GATE_SECONDS}s"
        remedy = "The agent and each round wait for it. Move its slow part to `full_gate`."
        yield Check("speed", "warn", detail, remedy)
    if (full := sum(seconds)) > SLOW_FULL_GATE_SECONDS:
        detail = (
            f"the full gate takes {duration(full)}, more than {duration(SLOW_FULL_GATE_SECONDS)}"
        )
        remedy = "It runs at the start and on each green round. Leave its slowest part to CI."
        yield Check("speed", "warn", detail, remedy)
