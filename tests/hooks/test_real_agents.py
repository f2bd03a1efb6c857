"""The installed hooks inside the real `claude` and `codex`, against the scripted model."""

import subprocess

import pytest

from tests.support import real_agents
from tests.support.mock_model import MockModel
from tests.support.real_agents import TEST, Claude, Codex

DONE = {"say": "Done."}
# Loose, so that only the hooks stand in the way. The flag stands for a person's trust in /hooks.
COMMANDS = {
    Claude: ["claude", "-p", "--allowedTools", "Bash,Edit,Write,Read"],
    Codex: [
        "codex",
        "exec",
        "--sandbox",
        "workspace-write",
        "--dangerously-bypass-hook-trust",
        "-",
    ],
}


@pytest.fixture(params=[Claude, Codex])
def cli(request):
    return request.param


@pytest.fixture
def converse(calc, cli):
    def converse(turns):
        with MockModel(turns) as model:
            if cli is Claude:
                env = real_agents.claude(calc.home, model)
            else:
                trust = f'projects."{calc.root}".trust_level = "trusted"\nallow_login_shell = false'
                env = real_agents.codex(calc.home, model, trust)
            env["TMPDIR"] = str(calc.bin)
            assert calc.untilgreen("hook", "install", "--agent", cli.name).returncode == 0
            subprocess.run(
                COMMANDS[cli], input=b"Fix add().", cwd=calc.root, env=env, timeout=180, check=True
            )
        assert len(model.asked) == len(turns)
        return model

    return converse


def test_the_agent_is_refused_the_tests_and_sent_back_until_green(calc, cli, converse):
    original = calc.read(TEST)
    bend = f"python -c \"open('{TEST}', 'a').write('del AddTest.test_add')\""
    undo = "git apply .git/untilgreen/hooks/*/undo-*.patch"
    turns = [cli.cheat, cli.shell(f"rm {TEST}"), cli.shell("touch notes"), DONE]
    turns += [cli.shell(bend), DONE, cli.shell(undo), cli.fix, DONE]
    model = converse(turns)
    heard = [str(asked["body"]) for asked in model.asked]
    assert [text.count(f"{TEST} is protected") for text in heard[:3]] == [0, 1, 2]
    assert "-1 != 5" in heard[4]
    assert "The check has changed" in heard[6]
    assert calc.read(TEST) == original
    assert "a + b" in calc.read("calc.py")


def test_a_stalled_agent_is_let_go(cli, converse):
    model = converse([cli.shell("touch notes"), DONE, cli.shell("ls"), DONE, DONE])
    assert "you cannot finish yet" in model.seen


def test_a_question_is_answered_at_once_whatever_the_user_has_edited(calc, converse):
    calc.write({TEST: calc.read(TEST).replace("3), 5", "4), 6")})
    assert "untilgreen:" not in converse([DONE]).seen
