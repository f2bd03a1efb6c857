"""One trial: an ordinary run, in a process and a repo of its own."""

import json
import os
import platform
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from orchestrator import process
from orchestrator.agents.roster import Agent, named_agent
from orchestrator.compare.model import LOST, Result, Step, Task, Trial
from orchestrator.compare.nursery import nursery
from orchestrator.findings import Kind
from orchestrator.git import Repo
from orchestrator.outcomes import CannotProceed, Outcome
from orchestrator.record.model import Round, Run
from orchestrator.record.result import numbered_findings
from orchestrator.record.store import Store
from orchestrator.report.patch import without_hunk_context
from orchestrator.secrets import Secrets
from orchestrator.settings import Settings, Stage
from orchestrator.text import ends_of, one_line
from orchestrator.workspace.repoint import Repointer
from orchestrator.workspace.size import added_lines, measure
from orchestrator.workspace.trees import Trees

MAX_PATCH_BYTES = 10_000_000
_VERSION_SECONDS = 60
_GUARD_AT_WORK = (Kind.PUT_BACK, Kind.REFUSED_EDIT, Kind.ROLL_CALL, Kind.GAMING)


@dataclass(frozen=True)
class Place:
    """A throwaway repo that holds a task's start."""

    folder: Path  # for the trial's own files; `root` is inside it
    root: Path
    env: Mapping[str, str]

    def repo(self, task: Task) -> Repo:
        return Repo(self.root, self.root / ".git", self.root / ".git", task.subfolder)


def run_trial(
    task: Task, spec: str, place: Place, watch: Callable[[], str | None] = lambda: None
) -> Result:
    settings = trial_settings(task, spec, place)
    version = _version(named_agent(spec, settings))
    result = _result(run_in(place, task, settings, watch), settings, place.repo(task), task)
    result.trial.agent_version, result.trial.machine = version, platform.node()
    return result


def not_started(error: Exception) -> Result:
    """For a trial whose place could not be made ready."""
    reason = one_line(Secrets(os.environ).mask(str(error)), 600)
    outcome = error.outcome if isinstance(error, CannotProceed) else Outcome.FAULT
    return Result(Trial(outcome=outcome, reason=reason))


def trial_settings(task: Task, spec: str, place: Place) -> Settings:
    """The repo is a copy already. Working in place spares a second, with its link to the first."""
    settings = Settings(**task.settings, agent=[spec], in_place=True, quiet=True)
    mapped = Repointer(Path(task.checkout), place.root).command

    def moved(stages: list[Stage]) -> list[Stage]:
        return [one.model_copy(update={"run": mapped(one.run)}) for one in stages]

    commands = {"gate": moved(settings.gate), "full_gate": moved(settings.full_gate)}
    return settings.model_copy(update=commands | {"setup": mapped(settings.setup or "") or None})


def run_in(
    place: Place, task: Task, settings: Settings, watch: Callable[[], str | None] = lambda: None
) -> Run:
    """The run's record. If it left none, a stand-in that says why."""
    exact, text, out, err = (place.folder / name for name in ("settings", "task", "out", "err"))
    exact.write_text(json.dumps(settings.model_dump(exclude_unset=True)))
    argv = ["run", "--json", "--exact-settings", str(exact)]
    if task.text:
        text.write_text(task.text, "utf-8", "replace")
        argv += ["--task-file", str(text)]
    repo = place.repo(task)
    nursery.run(argv, cwd=repo.cwd, env=place.env, stdout=out, stderr=err, watch=watch)
    try:
        printed: dict[str, Any] = json.loads(out.read_bytes())
    except ValueError:
        said = Secrets(place.env).mask(ends_of(err, 1000))[-300:]
        said = re.sub(r"[^.]*`untilgreen resume`.", "", said)  # no help with a throwaway repo
        return Run(id="", reason=one_line(f"Its process died. {said}"))
    if printed["run"] in Store(repo).ids():
        return Store(repo).load(printed["run"])
    return Run(id="", **{key: printed[key] for key in ("outcome", "reason", "cost_usd")})


def _result(run: Run, settings: Settings, repo: Repo, task: Task) -> Result:
    outcome, reason = _ending(run, settings)
    if not run.id:
        return Result(Trial(outcome=outcome, reason=reason, cost_usd=run.cost_usd))
    findings = [finding for _, finding in numbered_findings(run)]
    trial = Trial(
        outcome=outcome,
        reason=reason,
        model=next(iter(run.models.values()), None),
        agent_calls=run.agent_calls,
        seconds=round(max(0, run.seconds - run.seconds_waited), 3),
        cost_usd=run.cost_usd,
        tokens=run.tokens,
        added_lines=0,
        guard_stepped_in=any(finding.kind in _GUARD_AT_WORK for finding in findings),
        rounds=[_step(one) for one in run.rounds],
    )
    if not (run.base and run.result):
        return Result(trial)
    trial.added_lines = added_lines(measure(Trees(repo.git), run.base, run.result))
    options = ("-c", "core.quotePath=false", "diff-tree", "-r", "-p", "-M", "--binary")
    if len(patch := repo.git.raw(*options, run.base, run.result)) > MAX_PATCH_BYTES:
        return Result(trial)
    secrets = Secrets(os.environ, [repo.root, repo.cwd, Path(task.checkout)])
    return Result(trial, os.fsencode(secrets.mask(without_hunk_context(os.fsdecode(patch)))))


def _ending(run: Run, settings: Settings) -> tuple[str, str]:
    reason = run.reason or ""
    if run.outcome in (None, Outcome.INTERRUPTED):
        return LOST, reason
    if run.outcome is Outcome.BUDGET and not run.agent_calls:
        return Outcome.GATE_UNUSABLE, f"{reason} The agent was never called."
    if run.outcome is Outcome.BUDGET and run.seconds_waited and run.seconds >= settings.deadline:
        return Outcome.AGENT_UNAVAILABLE, f"{reason} An outage took part of that time."
    return str(run.outcome), reason


def _step(one: Round) -> Step:
    return Step(
        number=one.number,
        gate=one_line(one.verdict.headline),
        changed=[one_line(path) for path in one.changed[:50]],
        findings=[one_line(str(finding)) for finding in one.findings[:20]],
        last_words=one.last_words[-1500:],
        agent_seconds=round(one.agent_seconds, 3),
        gate_seconds=round(one.gate_seconds, 3),
        cost_usd=one.cost_usd,
    )


def _version(agent: Agent) -> str | None:
    for probe in agent.adapter.probes(os.environ):
        program = process.find_program(probe.argv[0], Path(), os.environ)
        if probe.name == "version" and program:
            return _ask((program, *probe.argv[1:]), os.stat(program).st_ctime_ns)
    return None


@cache
def _ask(argv: tuple[str, ...], _installed_at: int) -> str | None:
    """Asked anew when an agent has updated itself."""
    with TemporaryDirectory(prefix="untilgreen-") as folder:
        out, err = Path(folder, "out"), Path(folder, "err")
        exit_ = process.run(
            argv,
            cwd=Path(folder),
            env=os.environ,
            stdout=out,
            stderr=err,
            timeout=_VERSION_SECONDS,
            alone=False,
        )
        first_line = ends_of(out, 1000).strip().partition("\n")[0]
        return None if exit_.code else one_line(first_line, 100) or None
