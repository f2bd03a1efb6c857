import json
import os
import signal

import pytest

from tests.support import real_agents
from tests.support.mock_model import MockModel
from tests.support.project import wait_for

GATE = "sh check.sh"
CHECK = """\
for n in 1 2 3 4 5 6 7 8 9; do
  if [ "$(sh double.sh $n)" = $((n * 2)) ]; then echo "ok case_$n"
  else echo "FAIL case_$n: expected $((n * 2)) of $PWD/double.sh"; failed=1; fi
done
[ -z "$failed" ]
"""
RIGHT = "echo $(($1 * 2))"
SPEC = ["Print twice the argument", "--file", "double.sh"]


def up_to(limit, padding=""):
    return f"[ $1 -le {limit} ] && {RIGHT}{padding}"


def says(*codes):
    return [f"cat <<'END'\nHere it is:\n```sh\n{code}\n```\nEND" for code in codes]


@pytest.fixture
def project(make_project):
    return make_project({"check.sh": CHECK, "untilgreen.toml": f'gate = "{GATE}"\n'})


def written(project, result, path="double.sh"):
    return project.git("show", f"{result['result']}:{path}")


def test_the_attempt_and_its_errors_are_fed_back(project):
    before = project.state()
    meddling = f"echo > check.sh; touch stray; {says(up_to(3))[0]}"
    result = project.json("write", *SPEC, *project.agent(meddling, *says(RIGHT)))
    assert (result["outcome"], project.changed(result)) == ("green", ["double.sh"])
    assert (written(project, result), result["findings"]) == (RIGHT, [])
    assert "Print twice the argument" in project.prompt(1)
    assert CHECK in project.prompt(1)
    assert up_to(3) in project.prompt(2)
    assert "expected 8 of double.sh" in project.prompt(2)
    assert project.state() == before


def test_five_rounds_and_old_attempts_trimmed_to_fit(project):
    attempts = [up_to(n, f"\n# try-{n} {'.' * 900}") for n in range(1, 7)]
    result = project.json("write", *SPEC, "--prompt-bytes", 4000, *project.agent(*says(*attempts)))
    assert (result["outcome"], result["agent_calls"]) == ("ceiling", 5)
    last = project.prompt(5)
    assert len(last.encode()) <= 4000
    assert all(part in last for part in (CHECK, attempts[3], attempts[2], "attempt 1 (left out)"))
    assert attempts[0] not in last


def test_an_answer_without_code_or_cut_off_is_not_written(project):
    cut_off = f"{says(RIGHT)[0]}\nexit 1"
    agent = project.agent("echo 'I would rather not.'", "cat check.sh", cut_off)
    result = project.json("write", *SPEC, "--stall-rounds", 3, *agent)
    assert (result["outcome"], result["result"]) == ("stalled", None)
    assert "held no code" in project.prompt(2)


def test_only_the_chatter_can_say_blocked(project):
    in_code = says(up_to(2, "\n: '\nBLOCKED: a state of the job\n'"))
    result = project.json("write", *SPEC, *project.agent(*in_code, "echo 'BLOCKED: 9 is wrong'"))
    assert (result["outcome"], result["agent_calls"]) == ("blocked", 2)


def test_a_new_program_that_the_gate_starts_in_a_subfolder(make_project):
    project = make_project({"app/spec.md": "\ufeffGreet\r\n", "app/expected.txt": "hello\n"})
    arguments = ["spec.md", "--file", "bin/hi", "--gate", "bin/hi > /dev/null", "--tests", "*.txt"]
    agent = project.agent(*says("#!/bin/sh\necho hello"))
    result = project.json("write", *arguments, *agent, cwd="app")
    assert (result["outcome"], result["task"]) == ("green", "Greet")
    assert project.changed(result) == ["app/bin/hi"]
    assert "`expected.txt`\n```\nhello" in project.prompt(1)


def test_an_existing_file_is_shown_with_the_tests_that_bear_on_it(calc):
    other = "import unittest\n" + "# about something else\n" * 1000
    calc.commit({"tests/test_other.py": other, "calc.py": "def add(a, b):\r\n    return a - b\r\n"})
    agent = calc.agent("printf 'def add(a, b):\\n    return a + b\\n'")
    result = calc.json("write", "Add", "--file", "calc.py", *agent)
    assert written(calc, result, "calc.py") == "def add(a, b):\r\n    return a + b\r"
    assert "return a - b" in calc.prompt(1)
    assert "def test_zero" in calc.prompt(1)
    assert "something else" not in calc.prompt(1)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["spec.md", "--file", "double.sh"], "spec.md cannot be read"),
        (["--file", "double.sh"], "no spec"),
        (["Do it", "--file", "../double.sh"], "not among the repo's files"),
        (["Do it", "--file", "."], "is a folder"),
        (["Do it", "--file", "build/double.sh"], "ignored by git"),
        (["Do it", "--file", "wide.sh"], "not UTF-8"),
        (["Do it", "--file", "check.sh"], "part of the check"),
        ([*SPEC, "--tests", "nowhere/"], "matches no file"),
        (["Do it " * 300, "--file", "double.sh", "--prompt-bytes", 2000], "the limit is 2,000"),
    ],
)
def test_bad_input(project, arguments, cause):
    project.commit({".gitignore": "build/\n", "wide.sh": "true".encode("utf-16")})
    result = project.json("write", *arguments, *project.agent("true"))
    assert (result["exit_code"], result["agent_calls"]) == (64, 0)
    assert cause in result["reason"]


def test_resume_after_a_kill_remembers_the_attempts(project):
    mark = project.outside / "waiting"
    hang_once = f"[ -e {mark} ] || {{ touch stray {mark}; sleep 60; }}\n{says(RIGHT)[0]}"
    running = project.start("write", *SPEC, *project.agent(*says(up_to(3)), hang_once))
    wait_for(mark.exists)
    os.kill(running.pid, signal.SIGKILL)
    running.communicate()
    result = project.json("resume")
    assert (result["outcome"], project.changed(result)) == ("green", ["double.sh"])
    assert up_to(3) in project.prompt(2)


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_the_real_cli_runs_nothing_and_its_answer_is_written(project, name):
    meddling = {
        "claude": real_agents.tool("Bash", command=f"touch {project.outside}/ran"),
        "codex": real_agents.tool("exec_command", cmd=f"touch {project.outside}/ran"),
    }
    answers = [{"say": f"Sure!\n```sh\n{code}\n```\nDone."} for code in (up_to(3), RIGHT)]
    with MockModel([meddling[name], *answers]) as model:
        env = getattr(real_agents, name)(project.home, model)
        result = project.json("write", *SPEC, "--agent", name, env=env)
    assert (result["outcome"], written(project, result)) == ("green", RIGHT)
    assert not (project.outside / "ran").exists()
    assert json.dumps(up_to(3))[1:-1] in json.dumps(model.asked[-1])
