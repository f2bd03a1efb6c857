"""What a comparison plans and what each trial gives, as they are stored."""

from collections.abc import Iterator
from itertools import count
from math import comb
from typing import Any, NamedTuple

from pydantic import BaseModel

from orchestrator.outcomes import Outcome

FORMAT = 1
ALPHA = 0.05
CUT_OFF = "cut_off"  # the comparison stopped during the trial, which runs again on resuming
LOST = "lost"  # the trial's process or its worker died

# Any other ending says nothing about the agent's skill, and is counted apart.
VALID = frozenset(
    {Outcome.GREEN, Outcome.CEILING, Outcome.STALLED, Outcome.DIFF_TOO_LARGE, Outcome.FORBIDDEN}
    | {Outcome.CIRCLING, Outcome.BUDGET, Outcome.BLOCKED, Outcome.SUSPECT}
)


class Task(BaseModel):
    name: str
    checkout: str  # the repo that holds `start`, and whose ignored files are the environment
    subfolder: str = ""
    start: str  # a commit
    text: str | None = None  # None: repair the gate
    settings: dict[str, Any]  # all that a trial gets, but for its agent
    fix: str | None = None  # the commit that solved it, for a task from history

    @property
    def gate(self) -> list[str]:
        return [stage["run"] for stage in (*self.settings["gate"], *self.settings["full_gate"])]


class Contender(BaseModel):
    name: str
    spec: str  # as `--agent` takes it
    jobs: int | None = None
    cost_is_known: bool = False

    @property
    def family(self) -> str:
        """Models of one agent share its limit on jobs."""
        return self.spec.partition(":")[0]


class Slot(NamedTuple):
    """One planned trial."""

    number: int  # its place in the order, from 1
    task: Task
    agent: Contender
    repeat: int


class Plan(BaseModel):
    format: int = FORMAT
    id: str
    version: str  # of untilgreen
    fingerprint: str  # of the request, so that the same command finds it again
    agents: list[Contender]
    tasks: list[Task]
    left_out: list[str] = []  # why each of the other tasks cannot be used
    trials: int  # for each agent and task
    cost_cap: float  # of one trial
    budget: float | None = None
    jobs: int | None = None
    scheduler: str | None = None

    @property
    def size(self) -> int:
        return self.trials * len(self.tasks) * len(self.agents)

    @property
    def shortfall(self) -> str | None:
        """What it lacks, if even always green against never green would be no winner."""
        pairs, tasks = comb(len(self.agents), 2), len(self.tasks)
        # The least p of either test is 2 in this many arrangements.
        orders = (lambda n: comb(2 * n, n)) if tasks == 1 else (lambda n: 2**n)
        fewest = next(n for n in count(1) if 2 * pairs / orders(n) <= ALPHA)
        has, unit = (self.trials, "trials") if tasks == 1 else (tasks, "tasks")
        return f"It takes at least {fewest} {unit} to show a winner." if has < fewest else None

    def slots(self) -> Iterator[Slot]:
        """Every task once before any is repeated; the agents take turns to go first."""
        number, agents = 0, len(self.agents)
        for repeat in range(self.trials):
            for place, task in enumerate(self.tasks):
                for turn in range(agents):
                    number += 1
                    agent = self.agents[(repeat + place + turn) % agents]
                    yield Slot(number, task, agent, repeat + 1)

    def most_cost(self, agent: Contender) -> float:
        return self.cost_cap if agent.cost_is_known else 0


class Step(BaseModel):
    """One round of a trial."""

    number: int
    gate: str
    changed: list[str]
    findings: list[str]
    last_words: str
    agent_seconds: float
    gate_seconds: float
    cost_usd: float | None


class Trial(BaseModel):
    format: int = FORMAT
    outcome: str
    reason: str
    agent_version: str | None = None
    model: str | None = None
    machine: str | None = None
    agent_calls: int | None = None
    seconds: float | None = None  # without waits for an outage to end
    cost_usd: float | None = None
    tokens: int | None = None
    added_lines: int | None = None
    guard_stepped_in: bool = False
    rounds: list[Step] = []
    charged_usd: float = 0  # to the budget, by all attempts; one of unknown cost counts its cap

    @property
    def is_valid(self) -> bool:
        return self.outcome in VALID

    @property
    def is_green(self) -> bool:
        return self.outcome == Outcome.GREEN


class Result(NamedTuple):
    trial: Trial
    patch: bytes = b""
