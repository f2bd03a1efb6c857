"""A slow stage is narrowed to its failing tests, and the verdicts stay those of the whole gate."""

import pytest

TESTS = """\
import os, time, unittest


def check(name):
    with open(os.environ["TRACE"], "a") as trace:
        trace.write(name)
    assert name not in open("bugs").read(), f"{name} is wrong"


class Shop(unittest.TestCase):
    def test_a(self): check("a")
    def test_b(self): check("b")
    def test_c(self):
        check("c")
        bugs = open("bugs").read()
        assert "!" not in bugs or hasattr(Shop, "ready")
        assert "?" not in bugs or Shop.ready
    def test_aa(self): Shop.ready = True
    def test_x(self): check("x")
    def test_y(self): check("y")
    def test_z(self):
        check("z")
        if os.path.getsize(os.environ["TRACE"]) == 6:  # only the first run need be slow
            time.sleep(SLOW)
"""


@pytest.fixture
def play(make_project):
    """Each round is a shell line, or the tests left failing; a, b and c fail at the start."""

    def run(*bugs, options=(), runner="unittest", after="0.5", slow=4):
        tests = TESTS.replace("SLOW", str(slow))
        junit = ', junit = "out.xml"' if "junit" in runner else ""
        settings = f'gate = [{{ run = "python -m {runner}"{junit} }}]'
        project = make_project({"bugs": "abc", "test_shop.py": tests, "untilgreen.toml": settings})
        trace = project.outside / "trace"
        result = project.run(
            *options,
            rounds=[line if " " in line else f"echo {line} > bugs" for line in bugs],
            env={"TRACE": str(trace), "UNTILGREEN_NARROW_AFTER": after},
        )
        failing = [one["failing"] for one in result["rounds"]]
        return project, result, failing, trace.read_text()

    return run


@pytest.mark.parametrize("runner", ["unittest", "pytest", "pytest --junitxml=out.xml"])
def test_the_whole_stage_runs_only_at_the_start_and_for_green(play, runner):
    _, result, failing, trace = play("bc", "c", "", runner=runner)
    assert (result["outcome"], failing) == ("green", [2, 1, 0])
    # The start, the check for flakiness, three rounds and the confirmation.
    assert trace == "abcxyz" + "abc" + "abc" * 3 + "abcxyz"


def test_a_regression_elsewhere_is_not_green_and_is_fed_back(play):
    project, result, failing, _ = play("x", "")
    assert (result["outcome"], failing) == ("green", [1, 0])
    assert "x is wrong" in project.prompt(2).partition("Newly broken")[2]


def test_the_best_round_is_the_best_on_the_whole_gate(play):
    project, result, failing, _ = play("bc", "cxy", options=("--max-rounds", 2))
    assert (result["outcome"], result["best_round"], failing) == ("ceiling", 1, [2, 3])
    assert project.git("show", f"{result['stash']}:bugs") == "bc"


def test_a_round_that_cannot_be_the_best_is_not_run_whole(play):
    _, result, _, trace = play("bc", "c", options=("--max-rounds", 2))
    assert (result["best_round"], trace.count("xyz")) == (2, 2)


@pytest.mark.parametrize(
    ("last", "options", "outcome"),
    [("exit 127", (), "agent_unavailable"), ("sleep 60", ("--deadline", "15s"), "budget")],
)
def test_the_whole_gate_chooses_the_best_round_however_the_run_ends(play, last, options, outcome):
    project, result, _, _ = play("bc", "cxy", last, options=options)
    assert (result["outcome"], result["best_round"]) == (outcome, 1)
    assert project.git("show", f"{result['stash']}:bugs") == "bc"


def test_a_test_that_fails_only_alone_does_not_keep_a_green_run_going(play):
    _, result, _, _ = play("!", options=("--stall-rounds", 5))
    assert (result["outcome"], result["agent_calls"]) == ("green", 2)


def test_a_test_that_fails_alone_in_a_new_way_costs_no_round(play):
    _, result, _, _ = play("'?'")
    assert (result["outcome"], result["agent_calls"]) == ("green", 1)


def test_a_regression_is_fed_back_before_the_run_would_stall(play):
    project, result, _, _ = play("cx", "ccx", "")
    assert result["outcome"] == "green" and "x is wrong" in project.prompt(3)


def test_a_quick_stage_is_always_run_whole(play):
    _, result, _, trace = play("bc", "", after="60", slow=0)
    assert result["outcome"] == "green" and trace.endswith("abc" + "abcxyz" * 2)
