"""The agents to compare."""

from collections import Counter

from orchestrator.agents.roster import check_payment, named_agent
from orchestrator.compare.model import Contender
from orchestrator.outcomes import CannotProceed
from orchestrator.settings import AgentSettings, Settings


def with_commands(settings: Settings, commands: list[str]) -> Settings:
    """Each `--agent-cmd` as a named agent."""
    lines = commands or ([settings.agent_cmd] if settings.agent_cmd else [])
    tables = {
        f"command-{number}" if len(lines) > 1 else "command": AgentSettings(command=line)
        for number, line in enumerate(lines, 1)
    }
    named = {"agent": [*settings.agent, *tables], "agents": settings.agents | tables}
    return settings.model_copy(update=named | {"agent_cmd": None})


def contenders(settings: Settings, budget: float | None) -> list[Contender]:
    """Those that are named, or else all that the settings define."""
    found = []
    seen: Counter[str] = Counter()
    for spec in settings.agent or settings.agents:
        agent = named_agent(spec, settings)
        capped = settings.model_copy(update={"max_cost": settings.max_cost or budget})
        check_payment(agent, capped)
        seen[agent.name] += 1
        name = agent.name if seen[agent.name] == 1 else f"{agent.name}#{seen[agent.name]}"
        one = Contender(name=name, spec=spec, cost_is_known=agent.cost_is_known)
        one.jobs = settings.agents.get(one.family, AgentSettings()).jobs
        found.append(one)
    if not found:
        raise CannotProceed("No agents are named.", "Name them: --agent claude --agent codex.")
    return found
