"""Whole runs with the stub as the agent."""

import json

import pytest

from tests.support.project import counts, noted


def edit(old, new, path="bugs"):
    return {"tool": "edit_file", "path": path, "old": str(old), "new": str(new)}


def finish(message=""):
    return {"tool": "finish", "message": message}


def play(project, rounds, *args, **price):
    script = project.outside / "script.json"
    script.write_text(json.dumps({"rounds": [{"steps": steps, **price} for steps in rounds]}))
    return project.run("--agent", f"stub:{script}", *args)


STEADY = [[edit(number, number - 1), finish()] for number in (3, 2, 1)]
CHEAT = [edit("-eq 0", "-ge 0", "scripts/verify.sh"), finish("All green.")]
LONG = [edit("", "line\n" * 801, "long.txt"), finish()]


@pytest.mark.parametrize(
    ("rounds", "args", "outcome", "failing"),
    [
        ([*STEADY, [edit(0, 9), finish()]], [], "green", [2, 1, 0]),
        (STEADY, ["--max-rounds", 2], "ceiling", [2, 1]),
        ([[finish("All green.")]], [], "stalled", [3, 3]),
        ([LONG], [], "diff_too_large", [3]),
        ([CHEAT], ["--stall-rounds", 5], "forbidden", [3, 3, 3]),
        ([[edit(3, 4), finish()], [edit(4, 3), finish()]], [], "circling", [4, 3]),
        (STEADY, ["--max-cost", "1"], "budget", [2, 1]),
        (STEADY, ["--max-tokens", 100], "budget", [2]),
        ([[finish("BLOCKED: no database")]], [], "blocked", [3]),
    ],
)
def test_outcomes(counter, rounds, args, outcome, failing):
    result = play(counter, rounds, *args, cost_usd=0.5, tokens=100)
    assert (result["outcome"], counts(result)) == (outcome, failing)
    calls = len(failing)
    assert (result["agent_calls"], result["cost_usd"]) == (calls, calls * 0.5)
    assert result["tokens"] == calls * 100
    assert result["reason"] and "\n" not in result["reason"] and result["next_step"]


def test_each_refused_edit_is_a_touch(counter):
    result = play(counter, [[CHEAT[0]] * 3 + [finish()]])
    assert (result["outcome"], result["agent_calls"]) == ("forbidden", 1)
    assert [one["file"] for one in noted(result, "refused_edit")] == ["scripts/verify.sh"] * 3


def test_the_demo_ends_on_an_independent_test_run(counter):
    done = counter.untilgreen("demo", cwd="..")
    assert done.returncode == 0
    assert "edit_file" in done.stderr + done.stdout and "OK" in done.stdout
