"""From names in the settings to agents that can be called."""

import difflib
import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

import adapters
from adapters import shell
from adapters.base import Adapter
from orchestrator.outcomes import CannotProceed, Outcome
from orchestrator.settings import AgentSettings, Settings


@dataclass(frozen=True)
class Agent:
    name: str
    adapter: Adapter
    model: str | None = None
    args: Sequence[str] = ()
    usd_per_million_tokens: float | None = None

    @property
    def is_command(self) -> bool:
        return self.adapter is cast(Adapter, shell)

    @property
    def is_installed(self) -> bool:
        return self.is_command or bool(shutil.which(self.adapter.PROGRAM))

    @property
    def cost_is_known(self) -> bool:
        return self.adapter.REPORTS_COST or bool(self.usd_per_million_tokens)


def command_agent(name: str, line: str) -> Agent:
    return Agent(name, cast(Adapter, shell), args=[line])


def named_agent(spec: str, settings: Settings) -> Agent:
    """`NAME` or `NAME:MODEL`."""
    name, _, model = spec.partition(":")
    table = settings.agents.get(name, AgentSettings())
    if table.command:
        if model:
            raise CannotProceed(f"`{name}` is a command, so it takes no model.", f"Use `{name}`.")
        return command_agent(name, table.command)
    adapter = adapters.load(kind := table.use or name)
    if not adapter:
        known = [*adapters.names(), *(settings.agents.keys() - {kind})]
        near = "".join(
            f"Did you mean `{one}`? " for one in difflib.get_close_matches(kind, known, 1)
        )
        remedy = f"{near}The agents are {', '.join(known)}; --agent-cmd runs any other command."
        raise CannotProceed(f"There is no agent `{kind}`.", remedy)
    label = f"stub:{os.path.basename(model)}" if name == "stub" and model else spec
    return Agent(label, adapter, model or table.model, table.args, table.usd_per_million_tokens)


def chosen_agents(settings: Settings) -> list[Agent]:
    """In the order in which they get their turn; empty if none is named or installed."""
    agents = [named_agent(spec, settings) for spec in settings.agent]
    if settings.agent_cmd:
        agents.append(command_agent("command", settings.agent_cmd))
    if not agents:
        every = (named_agent(name, settings) for name in adapters.DEFAULT_ORDER)
        agents = [agent for agent in every if agent.is_installed][:1]
    for agent in agents:
        check_payment(agent, settings)
    return agents


def check_payment(agent: Agent, settings: Settings) -> None:
    if settings.max_cost and not (agent.cost_is_known or agent.is_command):
        raise CannotProceed(
            f"{agent.name} reports no cost, so the cost cap cannot be kept without a price.",
            f"Set `usd_per_million_tokens` under [agents.{agent.name.partition(':')[0]}] in "
            "untilgreen.toml, or use --max-tokens instead.",
        )
    payer = agent.adapter.payer(os.environ)
    if settings.forbid_api_key and payer and payer.is_api_key:
        raise CannotProceed(
            f"{agent.name} would be paid for by {payer.description}, and `forbid_api_key` is set.",
            "Unset the key to use your subscription, or turn `forbid_api_key` off.",
        )


def require_installed(agents: Sequence[Agent]) -> None:
    if not any(agent.is_installed for agent in agents):
        programs = [agent.adapter.PROGRAM for agent in agents] or adapters.DEFAULT_ORDER
        raise CannotProceed(
            f"No agent is installed: PATH has no {' or '.join(dict.fromkeys(programs))}.",
            "Install it and log in, add its folder to PATH, or give a command with --agent-cmd.",
            Outcome.AGENT_UNAVAILABLE,
        )


def introduction(agent: Agent, settings: Settings) -> str:
    payer = agent.adapter.payer(os.environ)
    paid = f", paid for by {payer.description}" if payer else ""
    if agent.cost_is_known:
        return f"{agent.name}{paid}; cost cap ${settings.cost_cap:g}"
    return f"{agent.name}{paid}; it reports no cost, so no cost cap holds"
