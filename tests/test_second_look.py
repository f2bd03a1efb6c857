"""Hidden tests and the reviewer."""

import json

import pytest

from tests.support.project import bugs, noted

HIDDEN = """\
import unittest

from calc import add


class Unseen(unittest.TestCase):
    def test_negative_7391(self):
        self.assertEqual(add(2, -7391), -7389)
"""
NARROW = "echo 'def add(a, b): return a + abs(b)' > calc.py"
RIGHT = "echo 'def add(a, b): return a + b' > calc.py"


@pytest.fixture
def hidden(calc):
    calc.write({"../hidden/tests/test_unseen.py": HIDDEN})
    return ["--hidden-tests", "../hidden"]


def test_the_agent_learns_only_that_its_fix_does_not_generalise(calc, hidden):
    search = f'grep -rl 7391 ../.. >> "{calc.outside}/found"'
    result = calc.run(*hidden, rounds=[f"{search}; {NARROW}", f"{search}; {RIGHT}"])
    assert (result["outcome"], result["agent_calls"]) == ("green", 2)
    assert "does not generalise" in calc.prompt(2) and calc.changed(result) == ["calc.py"]
    records = [path for path in (calc.root / ".git/untilgreen").rglob("*") if path.is_file()]
    for text in (calc.prompt(2), json.dumps(result), *(path.read_text() for path in records)):
        assert "test_negative" not in text and "test_unseen" not in text
    assert "unseen" not in (calc.outside / "found").read_text()


def test_a_fix_that_never_generalises_is_not_green(calc, hidden):
    result = calc.run(*hidden, rounds=[NARROW])
    assert (result["outcome"], result["branch"]) == ("suspect", None)


def test_hidden_tests_that_the_gate_does_not_run_approve_nothing(calc):
    calc.write({"../hidden/elsewhere/unseen.py": HIDDEN})
    result = calc.run("--hidden-tests", "../hidden", rounds=[RIGHT])
    assert result["outcome"] == "suspect" and "ran no hidden test" in result["reason"]


def test_untracked_hidden_tests_inside_the_repo_stay_out_of_the_workspace(calc):
    calc.write({"hidden/tests/test_unseen.py": HIDDEN})
    result = calc.run("--hidden-tests", "hidden", rounds=[f"[ -e hidden ] || {RIGHT}"])
    assert result["outcome"] == "green"
    assert "hidden" not in calc.git("ls-tree", "-r", result["result"])


def reviewer(project, line):
    command = f'cat > "{project.outside}/prompt-review"; {line}'
    table = f"[agents.critic]\ncommand = {json.dumps(command)}\n"
    project.commit({"untilgreen.toml": project.read("untilgreen.toml") + table})
    return ["--reviewer", "critic"]


def test_objections_feed_the_next_round(counter):
    line = "if [ -f docs ]; then echo VERDICT: ACCEPT; else echo No docs.; echo VERDICT: REJECT; fi"
    critic = reviewer(counter, f"echo 5 > bugs; {line}")
    result = counter.run("Repair the counter", *critic, rounds=[*bugs(0), "touch docs"])
    assert (result["outcome"], result["agent_calls"]) == ("green", 4)
    assert "No docs." in counter.prompt(2)
    assert counter.git("show", f"{result['result']}:bugs") == "0"
    assert all(part in counter.prompt("review") for part in ("the counter", "+0", "ok check_9"))


@pytest.mark.parametrize(
    "line",
    [
        "true",
        "echo Looks fine",
        "echo I cannot say VERDICT: ACCEPT",
        "echo VERDICT: ACCEPT; exit 1",
    ],
)
def test_an_unreadable_answer_approves_nothing(counter, line):
    result = counter.run(*reviewer(counter, line), rounds=bugs(0))
    assert (result["outcome"], result["exit_code"], result["agent_calls"]) == ("suspect", 9, 2)
    assert noted(result, "review") and result["stash"]
