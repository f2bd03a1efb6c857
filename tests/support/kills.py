"""One run that is killed at a chosen moment and then resumed, with what must hold afterwards."""

import time
from contextlib import suppress

import psutil

from tests.support.project import is_running, wait_for

VICTIMS = ("front", "worker", "driver", "everything")
# Each turn logs a step once it is on disk, so that the steps of the result can be checked.
_TURN = """\
step=$(($(ls steps | wc -l) + 1)); echo $$ >> "{0}/agents"
touch steps/$step; echo $step >> "{0}/done"; sleep 0.05
echo $((step < 3 ? 4 - step : {1})) > ../next; mv ../next bugs"""


def prepare(project):
    project.write({"bugs": "9\n"})
    project.git("stash")
    project.commit({"steps/.keep": "", "bugs": "4\n"})
    project.write({"notes": "uncommitted\n"})


def kill_and_resume(project, delay, victim, ends_green, *options):
    """Returns whether the kill came before the run's end."""
    for name in ("agents", "done"):
        (project.outside / name).write_text("")
    before, earlier = project.state(), _records(project)
    agent = project.agent(_TURN.format(project.outside, 0 if ends_green else 1))
    limits = ("--stall-rounds", 3, "--max-rounds", 9)
    run = project.start("run", "--quiet", *agent, *limits, *options)
    time.sleep(delay)
    family = kill(run.pid, victim)
    run.communicate(timeout=60)
    wait_for(lambda: not any(is_running(one.pid) for one in family), 20)
    if "--in-place" not in options:
        assert project.state() == before
    logged = (project.outside / "done").read_text().split()
    if _records(project) == earlier:
        assert not logged and project.state() == before
        return True
    assert project.untilgreen("show").returncode == 0
    result = project.json("resume")
    assert result["outcome"] == ("green" if ends_green else "stalled"), result
    steps, agents = ((project.outside / name).read_text().split() for name in ("done", "agents"))
    assert len(set(steps)) == len(steps), "a step was lost and done again"
    assert result["agent_calls"] >= len(agents) and not any(map(is_running, agents))
    assert project.git("show", f"{result['stash'] or result['branch']}:bugs") == str(1 - ends_green)
    assert project.state() == before
    assert project.git("stash", "list").count(result["run"]) == 1 - ends_green
    assert "agent-stalled" not in project.git("stash", "list", "-1")
    assert not list((project.home / ".cache/untilgreen").glob(f"{result['run']}*/copy"))
    return run.returncode not in (0, 3)


def _records(project):
    return set(project.root.glob(".git/untilgreen/runs/*/run.json"))


def kill(pid, victim):
    front = psutil.Process(pid)
    family, workers = [front, *front.children(recursive=True)], []
    for child in front.children():
        with suppress(psutil.Error):
            workers += [child] * (child.cmdline() == front.cmdline())
    chosen = {"front": [front], "worker": workers, "driver": [front, *workers]}.get(victim, family)
    for one in chosen:
        with suppress(psutil.NoSuchProcess):
            one.kill()
    return family
