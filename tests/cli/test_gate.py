"""Stages, flaky tests and `untilgreen gate`."""

from pathlib import Path

from tests.support.project import bugs

STAGES = """\
[[gate]]
name = "lint"
run = "true"
[[gate]]
name = "unit"
run = "sh scripts/verify.sh"
[[full_gate]]
name = "slow"
run = "sleep 60"
timeout = "0.3s"
"""
LEAKY = "def add(item, items=[]):\n    items.append(item)\n    return items\n"
SHARED_STATE = """\
import unittest

import state


class Cases(unittest.TestCase):
    def test_a(self):
        self.assertEqual(state.add(1), [1])

    def test_b(self):
        self.assertEqual(state.add(2), [2])
"""


def fails_once(project):
    mark = project.outside / "ran"
    return f'if mkdir "{mark}" 2>/dev/null; then echo FAIL dice: 1; false; else echo ok dice; fi'


def test_stages_run_in_order_and_stop_at_the_first_red_one(counter):
    counter.write({"untilgreen.toml": STAGES})
    red = counter.json("gate", "--full")
    assert (red["green"], red["stage"], red["failing"], red["passed"]) == (False, "unit", 3, 6)
    assert red["failing_names"] == ["check_1", "check_2", "check_3"]
    assert [stage["name"] for stage in red["stages"]] == ["lint", "unit"]
    counter.write({"bugs": "0\n"})
    done = counter.untilgreen("gate")
    assert done.returncode == 0 and "unit: ok, 9 passed (" in done.stdout
    done = counter.untilgreen("gate", "--full")
    assert done.returncode == 2 and "slow: timed out after 0.3s" in done.stdout


def test_a_pipe_hides_no_failure(counter):
    for gate in ("sh scripts/verify.sh | head -20", "false | tee log"):
        assert not counter.json("gate", "--gate", gate)["green"]


def test_produced_files_go_to_the_agent_and_into_the_evidence(counter):
    stage = 'gate = [{ run = "cp bugs diff.png; sh scripts/verify.sh", produces = "*.png" }]'
    counter.commit({"untilgreen.toml": stage})
    result = counter.run(rounds=["grep 3 diff.png && echo 0 > bugs"])
    assert (result["outcome"], counter.changed(result)) == ("green", ["bugs"])
    assert "look at them: diff.png" in counter.prompt(1)
    assert "3\n" in map(Path.read_text, (counter.root / ".git/untilgreen").rglob("diff.png"))


def test_a_flaky_start_costs_nothing(counter):
    result = counter.run("--gate", fails_once(counter), rounds=bugs(0))
    assert (result["outcome"], result["exit_code"], result["agent_calls"]) == ("flaky", 10, 0)
    assert "dice" in result["reason"]


def test_a_flaky_start_does_not_stop_a_task(counter):
    result = counter.run("Add a note", "--gate", fails_once(counter), rounds=["touch note"])
    assert result["outcome"] == "green"


def test_the_agent_is_told_of_failures_that_depend_on_order(make_project):
    project = make_project({"state.py": LEAKY, "test_state.py": SHARED_STATE})
    fix = "echo 'def add(item): return [item]' > state.py"
    assert project.run("--gate", "python -m unittest", rounds=[fix])["outcome"] == "green"
    assert "depend on test order" in project.prompt(1)


def test_it_is_told_so_beside_a_real_failure_too(make_project):
    other = "import unittest\nclass T(unittest.TestCase):\n    def test_it(self): self.fail()\n"
    project = make_project({"state.py": LEAKY, "test_state.py": SHARED_STATE, "test_z.py": other})
    project.run("--gate", "python -m unittest", "--max-rounds", 1, rounds=["true"])
    [note] = [line for line in project.prompt(1).splitlines() if "depend on test order" in line]
    assert "test_state" in note and "test_z" not in note


def test_repeat_gets_no_result_from_gos_cache(counter):
    gate = '[ "$GOFLAGS" = "-trimpath -count=1" ]'
    assert counter.json("gate", "--repeat", 2, "--gate", gate, env={"GOFLAGS": "-trimpath"})[
        "green"
    ]


def test_repeat_tells_whether_the_gate_is_deterministic(counter):
    assert counter.json("gate", "--repeat", 3)["deterministic"]
    done = counter.untilgreen("gate", "--repeat", 3, "--gate", fails_once(counter))
    assert done.returncode == 10 and "dice failed 1 of 3" in done.stdout


def test_a_suite_that_cannot_load_is_repaired(calc):
    calc.commit({"calc.py": "def add(:\n"})
    result = calc.run(rounds=["echo 'def add(a, b): return a + b' > calc.py"])
    assert result["outcome"] == "green" and "SyntaxError" in calc.prompt(1)


def test_the_prompt_stays_under_64_kb(counter):
    counter.write({"bugs": "900\n"})
    counter.commit({"AGENTS.md": "Use tabs. é\n" * 20_000, "memory/pitfalls.md": "Mind the gap."})
    gate = 'seq "$(cat bugs)" | sed "s/.*/FAIL case_&: é & is not $(seq -s, 50)/"; false'
    chatty = "echo $((900 - UNTILGREEN_ROUND)) > bugs; seq 9000; touch $(seq 300 | sed s/^/f$$/)"
    counter.run("é" * 19_000, "--gate", gate, "--max-rounds", 8, rounds=[chatty])
    prompt = counter.prompt(8)
    assert len(prompt.encode()) < 64_000
    assert all(part in prompt for part in ("Mind the gap.", "case_1", "Round 7", "BLOCKED:"))
