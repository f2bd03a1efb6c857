"""Intervals and tests. Trials of one task are not independent, so the task is the unit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean
from typing import Any

import numpy as np
from scipy import stats

from orchestrator.compare.model import ALPHA

RESAMPLES = 9999  # up to 13 tasks on which two agents differ, the paired test is exact


# For each task on which an agent has a valid trial: whether each was green, in order.
Greens = Mapping[str, Sequence[bool]]


@dataclass
class Pair:
    first: str
    second: str
    tasks: int  # on which both have a valid trial
    difference: float | None  # of the first's green rate over the second's
    p_value: float
    adjusted_p_value: float = 1


def rate(greens: Greens) -> float | None:
    """Every task weighs the same, however many of its trials an outage took."""
    return fmean(map(fmean, greens.values())) if greens else None


def interval(greens: Greens, *, one_task: bool) -> tuple[float, float] | None:
    """Wilson's for one task; for several, Korn and Graubard's for clustered samples."""
    if (mean := rate(greens)) is None:
        return None
    if one_task:
        (trials,) = greens.values()
        low, high = stats.binomtest(sum(trials), len(trials)).proportion_ci(1 - ALPHA, "wilson")
        return float(low), float(high)
    size = _effective_size(greens, mean)
    green, red = mean * size, (1 - mean) * size
    return (
        float(stats.beta.ppf(ALPHA / 2, green, red + 1)) if green else 0.0,
        float(stats.beta.isf(ALPHA / 2, green + 1, red)) if red else 1.0,
    )


def _effective_size(greens: Greens, mean: float) -> float:
    """How many independent trials these are worth: from one for each task, to all of them."""
    tasks, trials = len(greens), sum(map(len, greens.values()))
    if tasks == 1 or mean in (0, 1):
        return tasks
    error = float(stats.sem([fmean(own) for own in greens.values()]))
    size = min(trials, mean * (1 - mean) / error**2) if error else trials
    few_tasks = stats.t.isf(ALPHA / 2, trials - 1) / stats.t.isf(ALPHA / 2, tasks - 1)
    return max(tasks, size * float(few_tasks) ** 2)


def pass_at(k: int, greens: Greens) -> float | None:
    """The chance that at least one of k trials is green; None if a task has fewer."""
    if not greens or any(len(own) < k for own in greens.values()):
        return None
    green, valid = zip(*((sum(own), len(own)) for own in greens.values()), strict=True)
    return float(np.mean(stats.hypergeom.sf(0, valid, green, k)))


def pairs(agents: Mapping[str, Greens], *, one_task: bool) -> list[Pair]:
    """Every two agents that have a valid trial, with Holm's correction for their number."""
    found = []
    for (first, ours), (second, theirs) in combinations(agents.items(), 2):
        if ours and theirs:
            both = [(ours[task], theirs[task]) for task in ours if task in theirs]
            gaps = [fmean(a) - fmean(b) if one_task else _gap(a, b) for a, b in both]
            p_value = _fisher(*both[0]) if one_task else _paired(gaps)
            found.append(Pair(first, second, len(both), fmean(gaps) if gaps else None, p_value))
    highest = 0.0
    for rank, pair in enumerate(sorted(found, key=lambda pair: pair.p_value)):
        pair.adjusted_p_value = highest = min(1, max(highest, (len(found) - rank) * pair.p_value))
    return found


def winner(found: Sequence[Pair]) -> str | None:
    """The agent that is shown to be better than each of the others."""
    names = {name for pair in found for name in (pair.first, pair.second)}
    for pair in found:
        if pair.adjusted_p_value > ALPHA or not pair.difference:
            names -= {pair.first, pair.second}
        else:
            names.discard(pair.second if pair.difference > 0 else pair.first)
    return names.pop() if names else None


def _fisher(first: Sequence[bool], second: Sequence[bool]) -> float:
    table = [[sum(own), len(own) - sum(own)] for own in (first, second)]
    return float(stats.fisher_exact(np.array(table)).pvalue)


def _gap(first: Sequence[bool], second: Sequence[bool]) -> float:
    """Over as many trials of each: with more on one side, equals would differ lopsidedly."""
    return fmean(ours - theirs for ours, theirs in zip(first, second, strict=False))


def _paired(gaps: list[float]) -> float:
    """If two agents are equal, each task's difference could as well have had the other sign."""
    if len(gaps := [gap for gap in gaps if gap]) < 2:
        return 1.0

    def total(sample: Any, axis: int) -> Any:
        return np.sum(sample, axis=axis).round(9)  # so that ties are ties

    test = stats.permutation_test(
        (gaps,), total, permutation_type="samples", n_resamples=RESAMPLES, batch=4096, rng=0
    )
    return float(test.pvalue)
