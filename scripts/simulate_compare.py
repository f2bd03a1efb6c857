"""How often `compare` names a winner among equal agents, and how often its interval is right.

Usage: python scripts/simulate_compare.py [COMPARISONS_FOR_EACH_CASE]
"""

import sys
from typing import NamedTuple

import numpy as np

from orchestrator.compare import statistics
from orchestrator.compare.model import ALPHA
from orchestrator.compare.statistics import Greens


class Case(NamedTuple):
    agents: int
    tasks: int
    trials: int
    rate: float
    # The sum of the parameters of the beta distribution that gives each agent's rate on each task.
    # The lower, the more an agent either always or never solves a task.
    evenness: float = 1
    outages: float = 0  # the share of the first agent's trials that give no result
    lead: float = 0  # of the first agent's rate


class Shares(NamedTuple):
    with_winner: float
    interval_holds_rate: float


CASES = (
    Case(2, 1, 10, 0.5),
    Case(2, 1, 100, 0.5),
    Case(4, 1, 30, 0.5),
    Case(2, 8, 10, 0.5, evenness=0.3),
    Case(2, 12, 3, 0.5),
    Case(2, 12, 10, 0.5, evenness=50),
    Case(2, 12, 5, 0.15, evenness=50, outages=0.7),
    Case(2, 14, 8, 0.1, evenness=50, outages=0.85),
    Case(4, 10, 5, 0.7),
    Case(2, 30, 1, 0.5),
    Case(2, 1, 20, 0.4, lead=0.4),
    Case(2, 12, 3, 0.4, evenness=5, lead=0.4),
)


def simulate(case: Case, comparisons: int) -> Shares:
    random, one_task = np.random.default_rng(0), case.tasks == 1

    def agent(rate: float, outages: float) -> Greens:
        shape = (rate * case.evenness, (1 - rate) * case.evenness)
        rates = [rate] if one_task else random.beta(*shape, case.tasks).tolist()
        valid = random.binomial(case.trials, 1 - outages, case.tasks)
        return {
            str(task): (random.random(count) < rates[task]).tolist()
            for task, count in enumerate(valid)
            if count
        }

    winners = held = 0
    for _ in range(comparisons):
        agents = {str(number): agent(case.rate, 0) for number in range(1, case.agents)}
        agents["first"] = agent(case.rate + case.lead, case.outages)
        winners += bool(statistics.winner(statistics.pairs(agents, one_task=one_task)))
        low, high = statistics.interval(agents["1"], one_task=one_task) or (0, 1)
        held += low <= case.rate <= high
    return Shares(winners / comparisons, held / comparisons)


def main() -> int:
    comparisons = int(sys.argv[1]) if sys.argv[1:] else 1000
    worst = 0.0
    for case in CASES:
        shares = simulate(case, comparisons)
        print(f"winner {shares[0]:6.1%}  interval holds {shares[1]:6.1%}  {case}", flush=True)
        worst = max(worst, 0 if case.lead else shares.with_winner)
    print(f"Equal agents got a winner in at most {worst:.1%} of {comparisons:,} comparisons.")
    return int(worst > ALPHA)


if __name__ == "__main__":
    sys.exit(main())
