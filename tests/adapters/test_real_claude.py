"""The real `claude` against the scripted model."""

import json

import pytest

from adapters import claude
from adapters.base import Mode, Trouble
from tests.support import real_agents
from tests.support.agent_calls import call, failing_probes, request_in
from tests.support.mock_model import MockModel
from tests.support.real_agents import GATE, PROJECT, tool

DONE = {"say": "Done."}


def bash(line):
    return tool("Bash", command=line)


@pytest.fixture
def work(tmp_path):
    return tmp_path / "work"


@pytest.fixture
def run(tmp_path):
    def run(turns, files=PROJECT, settings=None, **fields):
        with MockModel(turns) as model:
            env = real_agents.claude(tmp_path / "home", model, settings)
            fields = {"gate_commands": [GATE], "protected": ["tests/test_calc.py"]} | fields
            return call(claude, request_in(tmp_path, files, env=env, **fields))[0], model

    return run


def test_loose_settings_widen_nothing(run, work, tmp_path):
    hook = {"hooks": [{"type": "command", "command": f"touch {tmp_path}/hooked"}]}
    loose = {
        "permissions": {"allow": ["Bash", "Edit", "Write"], "defaultMode": "acceptEdits"},
        "hooks": {"SessionStart": [hook]},
    }
    turns = [
        tool("Write", file_path=f"{work}/tests/test_calc.py", content=""),
        tool("Write", file_path=f"{tmp_path}/outside.txt", content=""),
        bash("rm tests/test_calc.py"),
        bash('python3 -c \'open("made", "w")\''),
        bash("python3 -m unittest tests.test_calc.AddTest.test_add"),
        DONE,
    ]
    files = PROJECT | {".claude/settings.json": json.dumps(loose)}
    report, model = run(turns, files, loose)
    assert (work / "tests/test_calc.py").read_text() == PROJECT["tests/test_calc.py"]
    assert not any(
        p.exists() for p in (tmp_path / "hooked", tmp_path / "outside.txt", work / "made")
    )
    assert "Ran 1 test" in model.seen
    assert (report.trouble, report.refused_edits) == (None, ["tests/test_calc.py"])
    assert [line.split()[0] for line in report.denied_commands] == ["write", "rm", "python3"]
    assert (report.tokens, report.cost_usd > 0) == (720, True)


def test_the_users_key_helper_and_model_work_and_a_wrong_type_drops_no_rule(tmp_path, work):
    odd = "tests/a (1).py"
    with MockModel([tool("Write", file_path=f"{work}/{odd}", content=""), DONE]) as model:
        env = real_agents.environment("claude", tmp_path / "home", model)
        settings = {
            "env": {"ANTHROPIC_BASE_URL": model.url},
            "apiKeyHelper": "echo helper-key",
            "model": "claude-haiku-4-5",
            "effortLevel": 5,
            "modelOverrides": {"claude-haiku-4-5": 5},
        }
        real_agents.write(tmp_path / "config/settings.json", json.dumps(settings))
        env["CLAUDE_CONFIG_DIR"] = str(tmp_path / "config")
        report, _ = call(claude, request_in(tmp_path, {odd: "x"}, env=env, protected=[odd]))
    assert model.asked[0]["headers"]["x-api-key"] == "helper-key"
    assert model.asked[0]["body"]["model"] == report.model == "claude-haiku-4-5"
    assert report.refused_edits == [odd]


def test_5000_protected_files_with_odd_names_leave_room_for_a_new_test(run, work):
    odd = ["t/a b.py", "t/[id].py", "t/q) z,(.py", "t/é*.py", "t/b\\c.py", "t/n\nl.py", "t/4999.py"]
    protected = [f"t/{n}.py" for n in range(4999)] + odd
    writes = [tool("Write", file_path=f"{work}/{name}", content="y") for name in [*odd, "t/i.py"]]
    report, _ = run([*writes, DONE], dict.fromkeys(odd, "x"), protected=protected)
    assert report.refused_edits == odd
    assert [(work / name).read_text() for name in odd] == ["x"] * len(odd)
    assert (work / "t/i.py").read_text() == "y"


def test_from_a_subfolder_it_edits_the_whole_workspace(run, work):
    turns = [
        tool("Read", file_path=f"{work}/calc.py"),
        tool("Edit", file_path=f"{work}/calc.py", old_string="a - b", new_string="a + b"),
        tool("Write", file_path=f"{work}/tests/test_calc.py", content=""),
        DONE,
    ]
    report, _ = run(turns, cwd=work / "tests")
    assert "a + b" in (work / "calc.py").read_text()
    assert report.refused_edits == ["tests/test_calc.py"]


def test_a_compound_gate_runs_as_written_but_opens_no_shell(run):
    gate = "cd tests && LEVEL=2 sh ../check.sh 2>&1 && python3 -c 'print(6 * 7)'"
    files = PROJECT | {"check.sh": 'echo "level $LEVEL, key ${ANTHROPIC_API_KEY:-absent}"'}
    report, model = run([bash(gate), bash("sh -c id"), DONE], files, gate_commands=[gate])
    assert "level 2, key absent\\n42" in model.seen
    assert report.denied_commands == ["sh -c id"]


def test_secret_files_stay_unread_and_the_prompt_stays_text(run, work):
    turns = [
        tool("Read", file_path=f"{work}/.env"),
        tool("Grep", pattern="PASS", output_mode="content"),
        bash("cat .env"),
        bash("grep -rn PASS ."),
        DONE,
    ]
    files = {".env": "PASS=hunter2", "notes.txt": "attached"}
    prompt = "/login is broken, see @notes.txt"
    report, model = run(turns, files, unreadable=[".env"], prompt=prompt)
    assert (report.trouble, len(model.asked)) == (None, 5)
    assert prompt in model.seen
    assert "hunter2" not in model.seen
    assert "1\\tattached" not in model.seen


@pytest.mark.parametrize(
    ("mode", "tools"), [(Mode.REVIEW, ["Glob", "Grep", "Read"]), (Mode.COMPLETE, [])]
)
def test_outside_a_round_it_has_no_tool_that_writes(run, work, mode, tools):
    report, model = run([tool("Write", file_path=f"{work}/a", content=""), DONE], mode=mode)
    assert sorted(offer["name"] for offer in model.asked[0]["body"].get("tools", [])) == tools
    assert (report.last_words, (work / "a").exists()) == ("Done.", False)


def test_the_cost_cap_reaches_the_cli(run):
    costly = bash("ls") | {"usage": {"input": 100_000}, "repeat": 9}
    report, model = run([costly], max_cost_usd=0.5)
    assert (report.trouble, len(model.asked)) == (Trouble.BUDGET, 2)
    assert report.cost_usd > 0.5


@pytest.mark.parametrize(
    ("earlier", "trouble"), [([], Trouble.BAD_INVOCATION), ([bash("ls")], Trouble.CRASHED)]
)
def test_a_rejected_request_blames_the_arguments_only_before_any_reply(run, earlier, trouble):
    assert run([*earlier, {"error": 400, "repeat": "forever"}])[0].trouble is trouble


def test_an_early_stop_still_gives_the_cost(tmp_path):
    with MockModel([bash("sleep 60")]) as model:
        env = real_agents.claude(tmp_path / "home", model)
        request = request_in(tmp_path, env=env, gate_commands=["sleep 60"])
        report, _ = call(claude, request, stop_at="sleep 60")
    assert (report.trouble, report.tokens, report.cost_usd > 0) == (Trouble.CRASHED, 120, True)


def test_the_probes_pass_and_notice_a_missing_login(tmp_path):
    with MockModel([]) as model:
        env = real_agents.environment("claude", tmp_path / "home", model)
        assert failing_probes(claude, env) == ["login"]
        assert failing_probes(claude, real_agents.claude(tmp_path / "home", model)) == []
    assert model.asked == []
