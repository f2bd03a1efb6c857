import json
import os
import pty
import signal

import pytest

from tests.support import real_agents
from tests.support.mock_model import MockModel
from tests.support.project import wait_for
from tests.support.real_agents import tool

SPEC = "mul(a, b) multiplies"
ADD = "def add(a, b):\n    return a + b  # the secret of adding\n"
STUB = f"{ADD}def mul(a, b):\n    raise NotImplementedError\n"
MUL = f"{ADD}def mul(a, b):\n    product = a * b\n    return product\n"
TIDY = f"{ADD}def mul(a, b):\n    return a * b\n"
NEW = "tests/test_mul.py"


def tests_of(*lines):
    cases = "".join(f"    def test_{n}(self):\n        {line}\n" for n, line in enumerate(lines))
    return f"import unittest\n\nimport calc\n\n\nclass MulTest(unittest.TestCase):\n{cases}"


tests_of.__test__ = False
TESTS = tests_of("assert calc.mul(2, 3) == 6")
MORE_TESTS = tests_of("assert calc.mul(2, 3) == 6", "assert calc.mul(-4, 5) == -20")


def put(source=None, tests=None):
    files = {"calc.py": source, NEW: tests}.items()
    return "".join(f"cat > {path} <<'END'\n{text}END\n" for path, text in files if text)


RED, GREEN, REFACTOR = put(STUB, TESTS), put(MUL), put(TIDY) + "echo Inlined the product."


@pytest.fixture
def project(calc):
    calc.commit({"calc.py": ADD})
    return calc


def tdd(project, *rounds, options=("--yes",)):
    return project.json("tdd", SPEC, *options, *project.agent(*rounds))


def commits(project, result):
    log = project.git("log", "--reverse", "--format=%s", f"{result['base']}..{result['result']}")
    return [subject.partition(":")[0] for subject in log.splitlines()]


def final(project, result, path):
    return project.git("show", f"{result['result']}:{path}") + "\n"


def phases(result):
    return [one["phase"] for one in result["rounds"]]


def test_red_pause_green_refactor(project):
    before = project.state()
    paused = project.untilgreen("tdd", SPEC, *project.agent(RED, GREEN, REFACTOR))
    assert paused.returncode == 12
    for shown in ("calc.mul(2, 3) == 6", "1 test failing, 2 passing", "NotImplementedError"):
        assert shown in paused.stdout
    assert project.json("resume")["reason"] == "1 new test failed, as intended."
    result = project.json("approve")
    assert (result["outcome"], result["findings"]) == ("green", [])
    assert commits(project, result) == ["Red", "Green", "Refactor"]
    assert project.git("show", f"{result['branch']}~2:calc.py") + "\n" == STUB
    assert final(project, result, "calc.py") == TIDY
    assert "Inlined the product." in result["reason"]
    assert "Inlined the product." in project.git("log", "-1", result["branch"])
    firsts = [project.prompt(number).partition("\n")[0] for number in (1, 2, 3)]
    assert firsts == ["# Phase: red", "# Phase: green", "# Phase: refactor"]
    assert "def add(a, b)" in project.prompt(1)
    assert "the secret" not in project.prompt(1)
    assert (project.state(), project.git("stash", "list")) == (before, "")
    assert project.json("approve")["exit_code"] == 64


@pytest.mark.parametrize(
    ("attempt", "feedback"),
    [
        (put(None, TESTS), "has no attribute 'mul'"),
        (put(STUB, "def (\n"), "SyntaxError"),
        (put(MUL, TESTS), "no new test fails"),
        (put(f"{ADD}def mul(a, b):\n    return a + b\n", TESTS), "has an implementation in mul"),
        (put(STUB.replace("a + b", "None"), TESTS), "existing tests must stay green"),
        (put(STUB), "no new test fails"),
    ],
    ids=["name", "syntax", "passes", "half-done", "old-tests", "no-test"],
)
def test_what_is_not_red_goes_back(project, attempt, feedback):
    result = tdd(project, attempt, RED, options=())
    assert (result["outcome"], phases(result)) == ("awaiting_approval", ["red", "red"])
    assert feedback in project.prompt(2).partition("# What fails now")[0]


def test_an_agent_that_only_implements_never_gets_green(project):
    result = tdd(project, put(MUL, TESTS))
    assert (result["outcome"], set(phases(result))) == ("stalled", {"red"})
    assert result["stash"]


def test_breaking_the_code_is_not_red_even_for_a_gate_without_counts(make_project):
    project = make_project({"answer": "42\n", "untilgreen.toml": 'gate = "grep -q 42 answer"'})
    assert tdd(project, "echo 41 > answer", options=())["outcome"] == "stalled"
    assert "existing tests must stay green" in project.prompt(2)


def test_a_red_start_calls_no_agent(calc):
    result = tdd(calc, RED)
    assert (result["outcome"], result["agent_calls"]) == ("gate_unusable", 0)


def test_a_new_project_without_its_test_folder(make_project):
    project = make_project({"calc.py": ADD, "untilgreen.toml": 'gate = "python -m pytest tests"'})
    result = tdd(project, f"mkdir tests\n{RED}", GREEN, "true")
    assert (result["outcome"], commits(project, result)) == ("green", ["Red", "Green"])


def test_a_reported_crash_is_the_right_reason(project):
    project.commit({"calc.py": MUL.replace("return product", "return prodcut")})
    result = tdd(project, put(None, TESTS), GREEN, "true")
    assert (result["outcome"], phases(result)) == ("green", ["red", "green", "refactor"])


def test_the_tests_are_frozen_and_a_red_refactoring_is_dropped(project):
    weakened = put(None, tests_of("pass"))
    options = ("--yes", "--allow", "tests/")
    result = tdd(project, RED, weakened, GREEN, put(STUB), options=options)
    assert (result["outcome"], commits(project, result)) == ("green", ["Red", "Green"])
    assert (final(project, result, NEW), final(project, result, "calc.py")) == (TESTS, MUL)
    assert "dropped" in result["reason"]
    assert [finding["kind"] for finding in result["findings"]] == ["put_back"]
    assert "frozen" in result["findings"][0]["reason"]


@pytest.mark.parametrize(("rounds", "outcome"), [(1, "ceiling"), (2, "green")])
def test_the_ceiling_counts_every_phase(project, rounds, outcome):
    result = tdd(project, RED, GREEN, REFACTOR, options=("--yes", "--max-rounds", rounds))
    assert (result["outcome"], result["agent_calls"]) == (outcome, rounds)


def test_a_person_edits_the_tests(project):
    tdd(project, RED, GREEN, "true", options=())
    project.untilgreen("apply")
    project.write({NEW: "def (\n", "notes.txt": "unrelated"})
    refused = project.json("approve")
    assert (refused["outcome"], refused["agent_calls"]) == ("awaiting_approval", 1)
    assert "SyntaxError" in refused["reason"]
    project.write({NEW: MORE_TESTS})
    result = project.json("approve", "--apply")
    assert (result["outcome"], project.changed(result)) == ("green", ["calc.py", NEW])
    assert project.git("show", f"{result['result']}~:{NEW}") + "\n" == MORE_TESTS
    assert (project.read("calc.py"), project.read(NEW)) == (MUL, MORE_TESTS)


def test_sent_back_with_a_comment(project):
    paused = tdd(project, RED, put(None, MORE_TESTS), GREEN, "true", options=())
    project.git("stash", "apply", paused["stash"])
    again = project.json("approve", "--comment", "Try negatives")
    assert (again["outcome"], phases(again)) == ("awaiting_approval", ["red", "red"])
    assert "Try negatives" in project.prompt(2)
    result = project.json("approve", "--apply")  # the checkout's older tests are no edit
    assert (result["applied"], project.read(NEW)) == (True, MORE_TESTS)


def test_other_work_during_the_pause_stays_out(project):
    tdd(project, RED, GREEN, "true", options=())
    project.write({"tests/test_other.py": "import nowhere\n", "calc.py": f"# mine\n{ADD}"})
    result = project.json("approve")
    assert (result["outcome"], project.changed(result)) == ("green", ["calc.py", NEW])


def test_a_wrong_test_stops_the_run_and_can_be_corrected(project):
    wrong = put(STUB, TESTS.replace("6", "7"))
    result = tdd(project, wrong, "echo 'BLOCKED: 2 times 3 is not 7'", GREEN, "true")
    assert (result["outcome"], "is not 7" in result["reason"]) == ("blocked", True)
    project.untilgreen("apply")
    project.write({NEW: TESTS})
    assert project.json("approve")["outcome"] == "green"


@pytest.mark.parametrize("killed_in", [0, 1, 2], ids=["red", "green", "refactor"])
def test_resume_after_a_kill(project, killed_in):
    mark, rounds = project.outside / "waiting", [RED, GREEN, REFACTOR]
    rounds[killed_in] += f"\n[ -e {mark} ] || {{ touch {mark}; sleep 60; }}"
    running = project.start("tdd", SPEC, "--yes", *project.agent(*rounds))
    wait_for(mark.exists)
    os.kill(running.pid, signal.SIGKILL)
    running.communicate()
    result = project.json("resume")
    assert (result["outcome"], phases(result)) == ("green", ["red", "green", "refactor"])
    assert commits(project, result) == ["Red", "Green", "Refactor"]


def test_on_a_terminal_it_asks(project):
    ours, theirs = pty.openpty()
    agent = project.agent(RED, put(None, MORE_TESTS), GREEN, "true")
    running = project.start("tdd", SPEC, *agent, stdin=theirs, stdout=theirs)
    os.close(theirs)
    with open(ours, "r+b", buffering=0) as terminal:
        for question, reply in [
            ("[l]ater: ", "c"),
            ("Comment: ", "Try negatives"),
            ("[l]ater: ", "e"),
            ("[l]ater: ", "y"),
            ("GREEN", ""),
        ]:
            screen = b""
            while question.encode() not in screen:
                screen += terminal.read(65536)
            terminal.write(f"{reply}\n".encode())
        running.communicate(timeout=60)
    assert (running.returncode, project.read(NEW)) == (0, MORE_TESTS)


def test_claude_cannot_read_the_implementation_until_it_needs_a_stub(project):
    read = tool("Read", file_path="calc.py")
    turns = [read, tool("Write", file_path=NEW, content=TESTS), {"say": "Tests written."}]
    for source in (MUL, STUB):  # the file stays open, so that too much can be taken out again
        turns += [read, tool("Write", file_path="calc.py", content=source), {"say": "Added."}]
    with MockModel(turns) as model:
        env = real_agents.claude(project.home, model)
        result = project.json("tdd", SPEC, "--agent", "claude", env=env)
    assert (result["outcome"], final(project, result, "calc.py")) == ("awaiting_approval", STUB)
    knew = ["the secret" in json.dumps(request) for request in model.asked]
    assert knew[:5] == [False, False, False, False, True]
