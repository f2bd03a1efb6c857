"""Properties of the stop rules, over seeded random histories."""

import random

import pytest

from orchestrator.findings import Finding, Kind
from orchestrator.gate.reading import Reading
from orchestrator.gate.verdict import StageResult, Verdict
from orchestrator.progress import beats
from orchestrator.record.model import Round
from orchestrator.settings import Settings
from orchestrator.stopping import History, Spent, decide

PASSED = StageResult("earlier", "", 0, 0, Reading(), None)


def verdict(failing, stage=0, passed=5, **more):
    reading = Reading(ran_tests=True, failing=failing, passed=passed, **more)
    objection = reading.objection(int(failing != 0))
    return Verdict((*[PASSED] * stage, StageResult("tests", "", 1, 0, reading, objection)))


def played(number, tree, failing, before="", **more):
    return Round(
        number=number, commit=tree, tree=tree, verdict=verdict(failing), from_tree=before, **more
    )


def random_run(chance):
    """Plays until the rules stop it; returns the limits, the history, the spend and the stop."""
    limits = Settings.model_construct(
        max_rounds=chance.randint(1, 8), stall_rounds=chance.randint(1, 3), max_cost=5
    )
    failing = {f"tree{n}": chance.randint(0 if n else 1, 6) for n in range(12)}
    history, cost, tree = History(played(0, "tree0", failing["tree0"]), []), 0, "tree0"
    while not (stop := decide(history, limits, Spent(cost))):
        before, tree = tree, chance.choice([tree, *failing])
        rarely = chance.random
        more = {
            "added_lines": 801 if rarely() < 0.04 else 800,
            "blocked": "why" if rarely() < 0.05 else None,
            "findings": [Finding(Kind.PUT_BACK, "", "test")] * chance.choice([0, 0, 2]),
        }
        history.rounds.append(played(len(history.rounds) + 1, tree, failing[tree], before, **more))
        cost += chance.choice([0, 1, 2])
    return limits, history, cost, stop


def conditions(limits, history, cost, upto):
    """The contract's table, in its order of precedence."""
    every = [history.start, *history.rounds[:upto]]
    last, numbers = every[-1], [one.verdict.failing for one in every]
    return {
        "diff_too_large": last.added_lines > 800,
        "green": numbers[-1] == 0,
        "blocked": bool(last.blocked),
        "forbidden": sum(bool(one.findings) for one in every) >= 3,
        "budget": cost >= 5,
        "circling": last.tree != last.from_tree and last.tree in [one.tree for one in every[:-1]],
        "stalled": upto - numbers.index(min(numbers)) >= limits.stall_rounds,
        "ceiling": upto >= limits.max_rounds,
    }


def test_a_run_stops_at_the_first_condition_and_names_the_highest():
    chance, seen = random.Random(7), set()
    for _ in range(2000):
        limits, history, cost, stop = random_run(chance)
        last = len(history.rounds)
        holding = conditions(limits, history, cost, last)
        assert stop.outcome == next(name for name in holding if holding[name])
        assert not any(any(conditions(limits, history, 0, n).values()) for n in range(1, last))
        if stop.work:
            assert stop.work.verdict.failing == min(one.verdict.failing for one in history.rounds)
        seen.add(stop.outcome)
    assert seen == holding.keys()


def test_no_two_counted_verdicts_beat_each_other():
    chance = random.Random(7)

    def any_verdict():
        flags = {"broken": chance.random() < 0.2, "partial": chance.random() < 0.2}
        return verdict(chance.randint(1, 4), chance.randint(0, 1), chance.randint(0, 4), **flags)

    for _ in range(3000):
        one, other = any_verdict(), any_verdict()
        assert not beats(one, one)
        assert not (beats(one, other) and beats(other, one))


@pytest.mark.parametrize(
    ("better", "worse"),
    [
        (verdict(9, stage=1), verdict(1)),
        (verdict(9), verdict(1, passed=0, broken=True)),
        (verdict(1, passed=4, partial=True), verdict(1, passed=3, partial=True)),
        (verdict(3, passed=7), verdict(1, passed=2, partial=True)),
    ],
)
def test_what_counts_as_progress(better, worse):
    assert beats(better, worse) and not beats(worse, better)


def test_with_no_count_only_a_new_failure_is_progress():
    def said(text):
        return verdict(None, passed=None, tail=text)

    assert beats(said("no table users"), said("no such file"))
    assert not beats(said("at 10:42:01 x.py:12 0x7f31"), said("at 10:45:59 x.py:14 0x7fa2"))
