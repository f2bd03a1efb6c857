import pytest

from orchestrator.compare import statistics
from orchestrator.compare.model import Plan
from scripts.simulate_compare import Case, simulate


def counts(*greens, of):
    return {str(task): [trial < green for trial in range(of)] for task, green in enumerate(greens)}


def winner(one_task=False, **agents):
    return statistics.winner(statistics.pairs(agents, one_task=one_task))


def test_many_trials_do_not_make_up_for_few_tasks():
    assert winner(a=counts(*[50] * 5, of=50), b=counts(*[0] * 5, of=50)) is None
    assert winner(a=counts(*[0] * 6, of=1), b=counts(*[1] * 6, of=1)) == "b"
    assert statistics.interval(counts(50, 50, 0, 0, of=50), one_task=False) == pytest.approx(
        (0.0676, 0.9324), abs=1e-4
    )


def test_pairing_finds_a_small_lead_among_tasks_that_differ_widely():
    assert winner(a=counts(1, 2, 3, 8, 9, 10, of=10), b=counts(0, 1, 2, 7, 8, 9, of=10)) == "a"


def test_an_agent_does_not_lose_for_having_fewer_valid_trials():
    seldom_green = [False] * 9 + [True]
    tasks = [str(number) for number in range(8)]
    assert winner(a=dict.fromkeys(tasks, seldom_green), b=dict.fromkeys(tasks, (False,))) is None


def test_a_winner_must_beat_every_other_after_the_correction():
    always, never = counts(4, of=4), counts(0, of=4)
    assert winner(True, a=always, b=never) == "a"
    assert winner(True, a=always, b=never, c=never) is None
    assert winner(True, a=counts(9, of=9), b=counts(0, of=9), c=counts(8, of=9)) is None
    assert winner(True, a=counts(0, of=9), b=counts(9, of=9), c=counts(1, of=9), away={}) == "b"
    assert winner(True, a=always, away={}) is None


@pytest.mark.parametrize("agents", [2, 3, 5])
@pytest.mark.parametrize("one_task", [True, False])
def test_a_plan_is_called_too_small_just_when_no_result_could_name_a_winner(agents, one_task):
    for size in range(2, 10):
        tasks, trials = (1, size) if one_task else (size, 1)
        plan = Plan.model_construct(agents=range(agents), tasks=range(tasks), trials=trials)
        losers = {str(number): counts(*[0] * tasks, of=trials) for number in range(1, agents)}
        best = counts(*[trials] * tasks, of=trials)
        assert bool(plan.shortfall) == (winner(one_task, best=best, **losers) is None)


def test_tasks_weigh_the_same_and_pass_at_k_is_unbiased():
    assert statistics.rate({"a": [True], "b": [False] * 9}) == 0.5
    assert statistics.pass_at(2, counts(2, 0, of=5)) == pytest.approx((1 - 3 / 10) / 2)
    assert statistics.pass_at(2, counts(1, of=1)) is None


@pytest.mark.parametrize("case", [Case(2, 1, 20, 0.5), Case(2, 7, 10, 0.5, evenness=0.3)])
def test_equal_agents_seldom_get_a_winner(case):
    shares = simulate(case, 400)
    assert shares.with_winner <= 0.05
    assert shares.interval_holds_rate >= 0.93
