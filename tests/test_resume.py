"""Crashes, a full disk, and going on with a run that stopped."""

import random
import subprocess
import time

import pytest

from tests.support import fake_claude, kills
from tests.support.project import bugs, counts, wait_for


@pytest.mark.parametrize("seed", range(4))
def test_a_kill_at_a_random_moment_loses_nothing(counter, seed):
    chance = random.Random(seed)
    kills.prepare(counter)
    began = time.monotonic()
    counter.untilgreen("runs")
    start_up = time.monotonic() - began
    for ends_green in (True, False):
        delay = start_up * chance.uniform(1, 3)
        kills.kill_and_resume(counter, delay, kills.VICTIMS[seed], ends_green)


def test_the_spend_before_a_crash_is_counted(counter):
    waiting = counter.outside / "waiting"
    turns = [f"echo {n} > bugs; {fake_claude.done(cost=1)}" for n in (2, 0)]
    fake_claude.install(counter, turns[0], f'touch "{waiting}"; sleep 300', turns[1])
    run = counter.start("run")
    wait_for(waiting.exists)
    run.kill()
    result = counter.json("resume")
    assert (result["outcome"], result["cost_usd"], result["agent_calls"]) == ("green", 2, 3)


def test_a_finished_run_is_only_printed(counter):
    result = counter.run(rounds=bugs(2))
    assert counter.json("resume") == result


@pytest.mark.parametrize("place", [[], ["--in-place"]])
def test_more_rounds_advice_and_another_agent(counter, place):
    assert counter.run(*place, "--max-rounds", 1, rounds=bugs(2, 4, 5))["outcome"] == "ceiling"
    assert counter.json("resume", "--max-rounds", 1)["exit_code"] == 64
    assert counts(counter.json("resume", "--max-rounds", 9)) == [2, 4, 5]
    other = counter.agent('test "$(cat bugs)" = 2 && echo 0 > bugs')
    result = counter.json("resume", "--advice", "Count down", *other)
    assert (result["outcome"], counts(result)) == ("green", [2, 4, 5, 0])
    assert "Count down" in counter.prompt(4) and counter.git("stash", "list") == ""


def test_work_that_was_too_large_is_green_under_a_higher_limit_at_no_cost(counter):
    counter.run(rounds=["seq 900 > long; echo 0 > bugs"])
    result = counter.json("resume", "--max-added-lines", 2000)
    assert (result["outcome"], result["agent_calls"]) == ("green", 1)


@pytest.fixture
def small_disk(tmp_path):
    mount = ["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", tmp_path]
    if subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("it takes root on Linux to mount a small disk")
    yield tmp_path
    subprocess.run(["umount", "--lazy", tmp_path], check=True)


@pytest.mark.parametrize("place", [[], ["--in-place"]])
def test_a_full_disk(small_disk, counter, place):
    before, filler = counter.state(), small_disk / "filler"
    fill = f'echo 1 > bugs; echo work > new; cat /dev/zero > "{filler}"'
    result = counter.run(*place, rounds=[*bugs(2), fill])
    assert "disk is full" in result["reason"] and result["exit_code"] == 1
    assert counter.json("show")["agent_calls"] == 2
    filler.unlink()
    result = counter.json("resume", *counter.agent('test "$(cat bugs)" = 1 && echo 0 > bugs'))
    assert (result["outcome"], counter.changed(result)) == ("green", ["bugs", "new"])
    assert counter.state() == before


def crash_in_place(project, edit, victim):
    waiting = project.outside / "waiting"
    agent = project.agent(f'{edit}; touch "{waiting}"; sleep 300')
    run = project.start("run", "--in-place", *agent)
    wait_for(waiting.exists)
    kills.kill(run.pid, victim)
    return run


def test_a_new_run_says_that_a_crash_left_edits_in_the_checkout(counter):
    run = crash_in_place(counter, "echo 0 > bugs", "worker")
    assert "untilgreen resume" in run.communicate()[1]
    assert "takes them out" in counter.run()["findings"][0]["reason"]
    counter.commit({"notes": "mine\n"})
    assert counter.run()["findings"][0]["reason"].endswith("holds its agent's edits")


def test_commits_made_after_a_crash_in_place_stay(counter):
    crash_in_place(counter, "echo 2 > bugs", "everything")
    counter.commit({"notes": "mine\n"})
    before = counter.state()
    assert counter.json("resume", *counter.agent(*bugs(0)))["outcome"] == "green"
    assert counter.state() == before
