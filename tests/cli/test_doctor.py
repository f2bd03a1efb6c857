import pytest

from orchestrator.doctor import speed
from tests.support import real_agents
from tests.support.hosting import Hosting
from tests.support.mock_model import MockModel

AGENT = ("--agent-cmd", "touch ../../called")


def statuses(result):
    return {check["name"]: check["status"] for check in result["checks"]}


@pytest.mark.parametrize("place", ["--no-in-place", "--in-place"])
def test_a_red_gate_is_ready_and_nothing_is_left_behind(counter, place):
    before, called = counter.state(), counter.outside / "called"
    late = ("--full-gate", "touch made; echo 9 > bugs")
    result = counter.json("doctor", "--agent-cmd", f"touch {called}", *late, place)
    gates = [check["detail"] for check in result["checks"] if check["name"] == "gate"]
    assert (result["ok"], len(gates), called.exists()) == (True, 2, False)
    assert "3 failing" in gates[0]
    assert counter.state() == before
    if place == "--in-place":  # what was written meanwhile could be the user's
        assert "set aside" in result["checks"][-1]["detail"]
    else:
        assert (counter.json("runs"), counter.git("for-each-ref", "refs/untilgreen")) == ([], "")
    assert not list(counter.home.glob(".cache/untilgreen/*"))


@pytest.mark.parametrize(
    ("args", "code", "words"),
    [
        ((), 69, "No agent is installed"),
        (("--agent-cmd", "no-such-agent -p"), 69, "no-such-agent"),
        ((*AGENT, "--reviewer", "codex"), 69, "codex"),
        ((*AGENT, "--gate", "no-such-runner"), 78, "cannot start"),
        ((*AGENT, "--setup", "false"), 78, "set-up command"),
        ((*AGENT, "--pr"), 64, "gh"),
    ],
)
def test_what_would_stop_a_run_fails(counter, args, code, words):
    done = counter.untilgreen("doctor", *args)
    assert done.returncode == code
    assert words in done.stdout
    assert "Not ready" in done.stdout


def test_the_gate_is_tried_in_the_workspace_and_not_in_the_checkout(counter):
    counter.write({"tools/check": "#!/bin/sh\n", ".gitignore": "tools\n"})
    (counter.root / "tools/check").chmod(0o755)
    args = ("doctor", *AGENT, "--gate", "tools/check")
    assert counter.untilgreen(*args).returncode == 0
    assert counter.untilgreen(*args, env={"UNTILGREEN_LEAVE_OUT": "tools"}).returncode == 78


def test_an_old_cli_and_a_logged_out_gh(counter):
    Hosting(counter)
    counter.program("claude", "echo 0.2.9")
    counter.program("gh", "echo not logged in >&2; exit 1")
    found = statuses(counter.json("doctor", "--pr"))
    assert [name for name in found if found[name] == "fail"] == ["claude flags", "gh login"]


@pytest.mark.parametrize(
    ("seconds", "slow"),
    [([30, 30, 540], []), ([30, 31], ["fast"]), ([1, 1, 599], ["full"]), ([601], ["fast", "full"])],
)
def test_slow_gates_are_warned_of(seconds, slow):
    assert [check.detail.split()[1] for check in speed(seconds, fast_stages=2)] == slow


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_the_real_cli_is_checked_without_a_model_call(counter, name):
    (temp := counter.outside / "tmp").mkdir()
    counter.env["TMPDIR"] = str(temp)  # Codex wants its home outside the temporary folder
    with MockModel([]) as model:
        logged_out = real_agents.environment(name, counter.home, model)
        found = statuses(counter.json("doctor", "--agent", name, env=logged_out))
        assert [found[f"{name} {one}"] for one in ("version", "flags", "login")] == [
            "ok",
            "ok",
            "fail",
        ]
        logged_in = getattr(real_agents, name)(counter.home, model)
        assert counter.json("doctor", "--agent", name, env=logged_in)["ok"]
        assert not model.requests
