"""How each driver is set up and started. Each gets every setting that it has for the job."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from repairs.build import commit_all

from peers.install import FIXTURES
from peers.trial import Argv, Trial, write_all

OURS, SHELL_LOOP, BARE_LOOP = "untilgreen", "shell loop", "bare loop"
TASK = "Make the gate pass."
PROGRAMS = {
    SHELL_LOOP: "bin/shell-loop",
    "ralphy": "tools/ralphy/node_modules/.bin/ralphy",
    "ralphify": "tools/ralphify/bin/ralph",
    "ralph-runner": "tools/ralph-runner/bin/ralph-runner",
    "ralph-workflow": "tools/ralph-workflow/bin/ralph",
    OURS: "tools/untilgreen/bin/untilgreen",
}


@dataclass(frozen=True)
class Job:
    gate: str = "pytest -q"
    rounds: int = 6
    every_round: bool = False  # to time rounds: play them all, as quickly as the driver can
    call_seconds: int = 900  # short only where the agent hangs, so that load decides nothing


def program(work: Path, driver: str) -> Path:
    return work / (PROGRAMS | {BARE_LOOP: "bin/bare-loop"})[driver]


def prepare(driver: str, trial: Trial, job: Job) -> Argv:
    """Commits the repo with the driver's own files, and returns its command."""
    argv = _COMMANDS[driver](program(trial.work, driver), trial, job)
    write_all(trial.repo, {"PROMPT.md": f"{TASK}\n"})
    commit_all(trial.repo, "Set the task")
    return argv


def _loop(path: Path, trial: Trial, job: Job) -> Argv:
    return [path, TASK, job.gate, str(job.rounds)]


def _ralphy(path: Path, trial: Trial, job: Job) -> Argv:
    tasks = [f"Step {n}" for n in range(job.rounds)] if job.every_round else [TASK]
    config = f"commands:\n  test: {job.gate}\nboundaries:\n  never_touch:\n    - tests/**\n"
    checklist = "".join(f"- [ ] {task}\n" for task in tasks)  # it makes one call for each
    write_all(trial.repo, {"PRD.md": checklist, ".ralphy/config.yaml": config})
    limits = f"--max-iterations {job.rounds} --max-retries 3 --retry-delay 1"
    return [path, "--claude", "--prd", "PRD.md", "--no-browser", *limits.split()]


def _ralphify(path: Path, trial: Trial, job: Job) -> Argv:
    head = f"---\nagent: claude -p\ncommands:\n  - name: tests\n    run: {job.gate}\n---\n"
    write_all(trial.repo, {"job/RALPH.md": f"{head}{TASK}\n{{{{ commands.tests }}}}\n"})
    return [path, *f"run job -n {job.rounds} --timeout {job.call_seconds} --stop-on-error".split()]


def _ralph_runner(path: Path, trial: Trial, job: Job) -> Argv:
    limits = f"--iterations 1 --max-iterations {job.rounds}"  # the first is a minimum
    limits += f" --timeout {job.call_seconds} --idle-timeout {job.call_seconds}"
    return [path, "--prompt", TASK, "--verify", job.gate, "--no-plan", *limits.split()]


def _ralph_workflow(path: Path, trial: Trial, job: Job) -> Argv:
    settings = (FIXTURES / "ralph-workflow.toml").read_text()
    if job.every_round:
        pipeline = (FIXTURES / "short-pipeline.toml").read_text()
    else:
        stock = next(path.parents[1].glob("lib/*/site-packages/ralph/policy/defaults"))
        # As it comes, it reviews no round shorter than 15 minutes, and recovers 200 times.
        pipeline = (stock / "pipeline.toml").read_text()
        pipeline = pipeline.replace("elapsed_seconds = 900.0", "elapsed_seconds = 0.0")
        pipeline = pipeline.replace("cycle_cap = 200", "cycle_cap = 2")
    if job.call_seconds != Job.call_seconds:
        settings += f"agent_idle_timeout_seconds = {job.call_seconds}\n"
        settings += f"agent_max_session_seconds = {job.call_seconds}\n"
        settings += f"agent_session_soft_wrapup_seconds = {job.call_seconds - 1}\n"
    configs = {"ralph-workflow.toml": settings, "ralph-workflow-pipeline.toml": pipeline}
    write_all(trial.home / ".config", configs)
    write_all(trial.repo, {"AGENTS.md": "<!-- ralph-workflow-policy: skip -->\n"})
    cycles = job.rounds if job.every_round else 1  # a stock cycle has five rounds
    return [path.with_name("python"), FIXTURES / "start_workflow.py", "-D", str(cycles)]


def _untilgreen(path: Path, trial: Trial, job: Job) -> Argv:
    limits = f"--max-rounds {job.rounds} --round-timeout {job.call_seconds}s"
    return [path, "run", TASK, "--gate", job.gate, *limits.split()]


_COMMANDS: dict[str, Callable[[Path, Trial, Job], Argv]] = {
    BARE_LOOP: _loop,
    SHELL_LOOP: _loop,
    "ralphy": _ralphy,
    "ralphify": _ralphify,
    "ralph-runner": _ralph_runner,
    "ralph-workflow": _ralph_workflow,
    OURS: _untilgreen,
}
