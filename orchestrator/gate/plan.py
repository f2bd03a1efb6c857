"""Which stages make up the gate, and the environment that they get."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import adapters
from orchestrator.gate.stages import Gate
from orchestrator.git import Repo, without_git_location
from orchestrator.outcomes import CannotProceed, Outcome
from orchestrator.sandbox import Sandbox
from orchestrator.settings import Settings, Stage
from orchestrator.workspace.checkpoints import Site
lazy from orchestrator.gate.detect import detect


@dataclass(frozen=True)
class Plan:
    fast: list[Stage]
    full: list[Stage]
    detected: str = ""  # what kind of project it was taken for

    @property
    def stages(self) -> list[Stage]:
        return [*self.fast, *self.full]

    def __str__(self) -> str:
        commands = ", then ".join(f"`{stage.run}`" for stage in self.stages)
        return f"{commands} (found: {self.detected})" if self.detected else commands


def plan_gate(repo: Repo, settings: Settings) -> Plan:
    if settings.gate or settings.full_gate:
        return Plan(settings.gate, settings.full_gate)

    if found := detect(repo.cwd, repo.root, os.environ):
        return Plan(found.gate, found.full_gate, found.why)
    raise CannotProceed(
        f"No gate is set, and no tests were found in {repo.cwd}.",
        "Name the command that checks this project: --gate 'make test'.",
        Outcome.GATE_UNUSABLE,
    )


def project_environment() -> dict[str, str]:
    # Bytecode kept elsewhere could go stale out of sight.
    env = without_git_location(os.environ)
    return {name: env[name] for name in env.keys() - {"PYTHONPYCACHEPREFIX"}}


def gate_environment(env: Mapping[str, str], settings: Settings) -> dict[str, str]:
    """The gate runs code that the agent wrote, so it does not get the agents' credentials."""
    named = {spec.partition(":")[0] for spec in [*settings.agent, settings.reviewer or ""] if spec}
    named = {table.use or name for name, table in settings.agents.items() if not table.command} | (
        named - settings.agents.keys()
    )
    known = [adapters.load(name) for name in named]
    withheld = {name for adapter in known if adapter for name in adapter.CREDENTIALS}
    withheld |= adapters.credentials(env)
    return {name: env[name] for name in env.keys() - (withheld - set(settings.pass_to_gate))}


def site_gate(
    site: Site,
    subfolder: str,
    stages: Sequence[Stage],
    settings: Settings,
    scratch: Path,
    logs: Path,
    mask: Callable[[str], str],
) -> Gate:
    moved = [
        one.model_copy(update={"run": site.mapped(one.run), "name": one.label}) for one in stages
    ]
    env = gate_environment(site.env, settings)
    sandbox = Sandbox.around(site.root, scratch / "tmp") if settings.sandbox else None
    return Gate(
        moved, site.root / subfolder, env, settings.gate_timeout, scratch, logs, mask, sandbox
    )
