import signal

import psutil
import pytest

from tests.support.project import wait_for

GREEN, STALLED = ["echo 0 > bugs"], ["echo 1 > bugs", "true"]


def ids(project):
    return [run["run"] for run in project.json("runs")]


def clean(project, *args):
    done = project.untilgreen("clean", *args)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_work_that_was_not_taken_stays_unless_forced(counter):
    counter.write({"bugs": "4\n"})
    counter.git("stash", "push", "-qm", "mine")
    before = counter.state()
    green, stalled = counter.run(rounds=GREEN), counter.run(rounds=STALLED)
    counter.run(rounds=["true"])
    assert clean(counter, "--all").count("Kept") == 2
    assert ids(counter) == [stalled["run"], green["run"]]
    assert "Would remove" in clean(counter, "--all", "--force", "--dry-run")
    assert counter.git("rev-parse", green["branch"]) == green["result"]
    assert stalled["stash"] in counter.git("stash", "list", "--format=%H")

    assert green["result"] in clean(counter, "--all", "--force")
    assert (ids(counter), counter.state()) == ([], before)
    assert "untilgreen" not in counter.git("for-each-ref")
    assert "agent-stalled" not in counter.git("stash", "list")


@pytest.mark.parametrize("way", ["merge", "cherry-pick"])
def test_work_that_was_taken_goes(counter, way):
    result = counter.run(rounds=GREEN)
    counter.commit({"other": "x"})
    counter.git(way, result["branch"])
    clean(counter)
    assert (ids(counter), counter.git("branch", "--list", "untilgreen/*")) == ([], "")
    assert counter.read("bugs") == "0\n"


def test_a_branch_that_the_user_added_to_is_theirs(counter):
    branch = counter.run(rounds=GREEN)["branch"]
    counter.git("switch", "-q", branch)
    counter.commit({"more": "mine"})
    counter.git("switch", "-q", "main")
    clean(counter, "--force")
    assert counter.git("show", f"{branch}:more") == "mine"


def crash(project, *args, meanwhile=lambda: None):
    """Kills a run after its agent has made the fix."""
    began = project.outside / "began"
    agent = project.agent(f'[ -e "{began}" ] || {{ echo 0 > bugs; touch "{began}"; sleep 60; }}')
    front = project.start("run", *args, *agent)
    wait_for(began.exists)
    meanwhile()
    [worker] = [child for child in psutil.Process(front.pid).children() if child.children()]
    worker.send_signal(signal.SIGKILL)
    front.wait(60)


def test_a_live_run_and_a_crashed_one_are_left_alone(counter):
    def clean_is_refused():
        assert counter.untilgreen("clean", "--force").returncode == 75

    crash(counter, "--in-place", meanwhile=clean_is_refused)
    assert "Kept" in clean(counter)
    assert "Kept" in clean(counter, "--force")  # the record is the way back to the user's files
    assert counter.json("resume")["outcome"] == "green"


def test_an_old_crash_loses_its_copy_but_not_its_work(counter):
    crash(counter)
    [crashed] = ids(counter)
    counter.run("--gate", "true", env={"UNTILGREEN_KEEP_RUNS": "1"})
    assert not list(counter.home.glob(".cache/untilgreen/*"))
    assert counter.json("resume", crashed)["outcome"] == "green"


def test_old_runs_are_pruned_but_their_work_is_not(counter):
    few = {"UNTILGREEN_KEEP_RUNS": "1"}
    untaken = counter.run(rounds=STALLED, env=few)
    counter.run("--apply", rounds=GREEN, env=few)
    counter.git("commit", "-qam", "Fix")
    tasked = counter.run("Add a file", rounds=["touch new"], env=few)
    idle = [counter.run(env=few) for _ in range(2)]
    assert ids(counter) == [idle[1]["run"], tasked["run"], untaken["run"]]
    assert not list(counter.root.glob(f".git/untilgreen/runs/{untaken['run']}/*.log"))
    assert "+1" in counter.untilgreen("diff", untaken["run"]).stdout
    assert "FAIL check_1" in counter.untilgreen("report", untaken["run"]).stdout
    assert len(counter.git("for-each-ref", "refs/untilgreen/*/base").splitlines()) == 3
