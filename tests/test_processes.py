"""Nothing that a run started outlives it, and the work so far is kept."""

import signal
import subprocess
import sys

import pytest

from tests.support import kills
from tests.support.project import BIN, bugs, is_running, wait_for

# It leaves its session, drops its variables and ignores SIGTERM.
DAEMON = """\
import os, signal, sys, time
if os.fork():
    os._exit(0)
os.setsid()
signal.signal(signal.SIGTERM, signal.SIG_IGN)
with open(sys.argv[1] + ".draft", "w") as file:
    file.write(str(os.getpid()))
os.rename(sys.argv[1] + ".draft", sys.argv[1])
time.sleep(300)
"""
# A process inherits its parent's peak, so a small one has to start the command.
PEAK = """\
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def daemon(project):
    """A shell line that starts one, and the file that gets its process id."""
    script, pid = project.outside / "daemon.py", project.outside / "pid"
    script.write_text(DAEMON)
    bare = "env -i " if sys.platform == "linux" else ""
    wait = f'while [ ! -f "{pid}" ]; do sleep 0.05; done'
    return f'{bare}"{sys.executable}" "{script}" "{pid}"; {wait}', pid


def test_what_the_agent_left_running_is_gone_before_the_gate(counter):
    line, pid = daemon(counter)
    gate = f'! kill -0 "$(cat "{pid}")" 2>/dev/null && sh scripts/verify.sh'
    assert counter.run("--gate", gate, rounds=[f"{line}; echo 0 > bugs"])["outcome"] == "green"


def test_a_gate_that_hangs_is_red_and_leaves_nothing(counter):
    line, pid = daemon(counter)
    gate = f'if [ "$(cat bugs)" = 2 ]; then {line}; sleep 300; fi; sh scripts/verify.sh'
    result = counter.run("--gate", gate, "--gate-timeout", "2s", rounds=bugs(2, 0))
    assert result["outcome"] == "green" and "timed out" in counter.prompt(2)
    assert not is_running(pid.read_text())


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_ends_everything_and_keeps_the_work(counter, number):
    line, pid = daemon(counter)
    before = counter.state()
    run = counter.start("run", *counter.agent(f"echo 1 > bugs; touch new; {line}; sleep 300"))
    wait_for(pid.exists)
    run.send_signal(number)
    run.communicate(timeout=60)
    assert run.returncode == 128 + number and not is_running(pid.read_text())
    result = counter.json("show")
    assert (result["outcome"], counter.changed(result)) == ("interrupted", ["bugs", "new"])
    assert counter.state() == before
    counter.git("stash", "apply")
    assert counter.read("bugs") == "1\n"


def test_sigkill_leaves_no_agent(counter):
    line, pid = daemon(counter)
    run = counter.start("run", *counter.agent(f"echo 1 > bugs; {line}; sleep 300"))
    wait_for(pid.exists)
    run.kill()
    wait_for(lambda: not is_running(pid.read_text()))
    result = counter.json("resume", *counter.agent('test "$(cat bugs)" = 1 && echo 0 > bugs'))
    assert (result["outcome"], result["agent_calls"]) == ("green", 2)


def test_sigkill_of_both_halves_of_the_driver_leaves_no_agent(counter):
    pid = counter.outside / "pid"
    run = counter.start("run", *counter.agent(f'echo $$ > "{pid}"; exec sleep 300'))
    wait_for(lambda: pid.exists() and pid.read_text())
    kills.kill(run.pid, "driver")
    wait_for(lambda: not is_running(pid.read_text()))


def test_a_second_run_is_locked_out_and_a_live_one_can_be_steered_and_stopped(counter):
    started, go = counter.outside / "started", counter.outside / "go"
    wait = f'touch "{started}"; while [ ! -f "{go}" ]; do sleep 0.05; done; echo 2 > bugs'
    run = counter.start("run", *counter.agent(wait, f'echo 1 > bugs; rm "{go}"; sleep 300'))
    wait_for(started.exists)
    second = counter.run(rounds=bugs(0))
    assert (second["outcome"], second["exit_code"], second["agent_calls"]) == ("locked", 75, 0)
    follower = counter.start("show")
    assert follower.stderr.readline()
    assert counter.untilgreen("steer", "Look at the rounding").returncode == 0
    go.touch()
    wait_for(lambda: not go.exists())
    assert "Look at the rounding" in counter.prompt(2)
    assert "INTERRUPTED" in counter.untilgreen("stop").stdout
    assert run.wait(30) == 128 + signal.SIGTERM
    summary, steps = follower.communicate(timeout=30)
    assert "Round 2 of 6" in steps and "INTERRUPTED" in summary
    assert counter.git("show", "stash:bugs") == "1"


def test_a_closed_output_does_not_stop_the_run(counter):
    run = counter.start("run", *counter.agent(*bugs(1, 0)))
    run.stdout.close()
    run.stderr.close()
    assert run.wait(60) == 0
    assert counter.json("show")["outcome"] == "green"


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory as Linux reports it")
def test_200_mb_of_output_from_the_agent_and_the_gate_costs_little_memory(counter):
    flood = f"yes {'x' * 2000} | head -c 200000000"
    gate = f'[ "$(cat bugs)" = 0 ] && {flood}; echo; sh scripts/verify.sh'
    agent = counter.agent(f"{flood}; head -c 100000000 /dev/zero; echo 0 > bugs")
    command = [BIN / "untilgreen", "run", "--quiet", "--gate", gate, *agent]
    measured = [sys.executable, "-c", PEAK, *command]
    assert int(subprocess.check_output(measured, cwd=counter.root, env=counter.env)) < 150_000
    records = (counter.root / ".git/untilgreen").rglob("*")
    assert sum(path.stat().st_size for path in records) < 5_000_000
