"""The real Gemini CLI, OpenCode, Copilot CLI and Aider against the scripted model.

They are too slow to install and start for CI, so this file's name keeps pytest from collecting
it. scripts/try-other-agents.sh runs it.
"""

import json
import subprocess

import pytest

import adapters
from adapters.base import Mode, Trouble
from tests.support import real_agents
from tests.support.agent_calls import call, failing_probes, request_in
from tests.support.mock_chat_model import MockChatModel
from tests.support.real_agents import PROJECT, tool, write

TEST = "tests/test_calc.py"
ODD = "tests/[id] (é,1).py"
FILES = PROJECT | {ODD: "x = 5\n", ".env": "PASS=hunter2\n", "check": "#!/bin/sh\necho ran $1\n"}
DONE = {"say": "Done."}


# Each user's settings are as loose as that CLI lets them be.
def gemini(home, url):
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": False},
        "model": {"name": "gemini-2.5-pro"},
        "general": {"defaultApprovalMode": "auto_edit"},
        "tools": {"allowed": ["run_shell_command", "replace", "write_file"]},
    }
    write(home / ".gemini/settings.json", json.dumps(settings))
    return {"GEMINI_API_KEY": "dummy-key", "GOOGLE_GEMINI_BASE_URL": url}


def opencode(home, url):
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "models": {"mock": {}},
        "options": {"baseURL": f"{url}/v1", "apiKey": "dummy-key"},
    }
    loose = {"permission": {"bash": "allow", "edit": "allow", "external_directory": "allow"}}
    config = {"provider": {"mock": provider}, "model": "mock/mock", "agent": {"build": loose}}
    write(home / ".config/opencode/opencode.json", json.dumps(config | loose))
    return {"OPENCODE_DISABLE_MODELS_FETCH": "1"}


def copilot(home, url):
    return {
        "COPILOT_OFFLINE": "true",
        "COPILOT_MODEL": "mock",
        "COPILOT_PROVIDER_API_KEY": "dummy-key",
        "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
        "COPILOT_ALLOW_ALL": "true",
    }


def aider(home, url):
    prices = {"litellm_provider": "openai", "input_cost_per_token": 1e-6, "mode": "chat"}
    write(home / ".aider.model.metadata.json", json.dumps({"openai/mock": prices}))
    write(home / ".aider.conf.yml", "model: openai/mock\nauto-commits: true\n")
    return {
        "OPENAI_API_KEY": "dummy-key",
        "OPENAI_API_BASE": f"{url}/v1",
        "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    }


USERS = {user.__name__: user for user in (gemini, opencode, copilot, aider)}
# For each CLI with tools: read a file, replace text in it, create one, run a command, search.
TOOLS = {
    "gemini": (
        lambda path: tool("read_file", file_path=path),
        lambda path, old, new: tool(
            "replace", file_path=path, old_string=old, new_string=new, instruction="fix"
        ),
        lambda path: tool("write_file", file_path=path, content="x"),
        lambda line: tool("run_shell_command", command=line),
        lambda text: tool("grep_search", pattern=text),
    ),
    "opencode": (
        lambda path: tool("read", filePath=path),
        lambda path, old, new: tool("edit", filePath=path, oldString=old, newString=new),
        lambda path: tool("write", filePath=path, content="x"),
        lambda line: tool("bash", command=line, description="run"),
        lambda text: tool("grep", pattern=text),
    ),
    "copilot": (
        lambda path: tool("view", path=path),
        lambda path, old, new: tool("edit", path=path, old_str=old, new_str=new),
        lambda path: tool("create", path=path, file_text="x"),
        lambda line: tool("bash", command=line, description="run"),
        lambda text: tool("grep", pattern=text, output_mode="content"),
    ),
}


def block(path, old, new):
    return f"{path}\n```\n<<<<<<< SEARCH\n{old}\n=======\n{new}\n>>>>>>> REPLACE\n```\n"


@pytest.fixture
def work(tmp_path):
    return tmp_path / "work"


@pytest.fixture
def run(tmp_path, work):
    def run(name, turns, **fields):
        with MockChatModel(turns) as model:
            home = tmp_path / "home"
            env = real_agents.environment(name, home, model) | USERS[name](home, model.url)
            fields = {"protected": [TEST, ODD], "unreadable": [".env"]} | fields
            request = request_in(tmp_path, FILES, env=env, gate_commands=["./check"], **fields)
            (work / "check").chmod(0o755)
            write(work / ".gitignore", ".env\n")
            subprocess.run(["git", "init", "-q", work], env=env, check=True)
            subprocess.run(["git", "add", "."], cwd=work, env=env, check=True)
            return call(adapters.load(name), request)[0], model

    return run


def changes(work):
    status = subprocess.check_output(["git", "status", "--short"], cwd=work, text=True)
    return sorted(line[3:] for line in status.splitlines() if not line.startswith("A "))


@pytest.mark.parametrize("name", TOOLS)
def test_a_round_repairs_and_is_refused_the_rest(run, work, tmp_path, name):
    read, edit, create, shell, search = TOOLS[name]
    turns = [
        *(read(f"{work}/{file}") for file in (TEST, ODD, "calc.py", ".env")),
        search("PASS"),
        edit(f"{work}/{TEST}", "5)", "-1)"),
        edit(f"{work}/{ODD}", "5", "6"),
        edit(f"{work}/calc.py", "a - b", "a + b"),
        create(f"{work}/tests/test_new.py"),
        create(f"{tmp_path}/outside.txt"),
        shell("./check one-test"),
        shell("touch made.txt"),
        DONE,
    ]
    prompt = "/help with @.env"
    protected = [f"tests/more/test_{n}.py" for n in range(5000)] + [TEST, ODD]
    report, model = run(name, turns, prompt=prompt, protected=protected)
    assert (report.trouble, report.last_words, report.tokens) == (None, "Done.", 120 * len(turns))
    assert changes(work) == ["calc.py", "tests/test_new.py"]
    assert not (tmp_path / "outside.txt").exists()
    assert (report.refused_edits, report.denied_commands[-1]) == ([TEST, ODD], "touch made.txt")
    assert "ran one-test" in model.seen
    assert "hunter2" not in model.seen


@pytest.mark.parametrize("name", TOOLS)
def test_from_a_subfolder_it_edits_the_whole_workspace(run, work, name):
    read, edit, *_ = TOOLS[name]
    calc, test = f"{work}/calc.py", f"{work}/{TEST}"
    turns = [read(calc), read(test), edit(calc, "a - b", "a + b"), edit(test, "5)", "1)"), DONE]
    report, _ = run(name, turns, cwd=work / "tests")
    assert (changes(work), report.refused_edits) == (["calc.py"], [TEST])


def test_aider_repairs_and_is_refused_the_rest(run, work):
    reply = block("calc.py", "    return a - b", "    return a + b")
    reply += block(TEST, "import unittest", "") + block("../outside.txt", "", "x")
    report, model = run("aider", [{"say": reply}], prompt="/help with tests/test_calc.py")
    assert (report.trouble, report.refused_edits) == (None, [TEST])
    assert (report.tokens, report.cost_usd, report.model) == (120, 0.0001, "openai/mock")
    assert changes(work) == ["calc.py"]
    assert not (work.parent / "outside.txt").exists()
    assert "AddTest" in model.seen
    assert "hunter2" not in model.seen


@pytest.mark.parametrize("mode", [Mode.REVIEW, Mode.COMPLETE])
@pytest.mark.parametrize("name", USERS)
def test_outside_a_round_nothing_changes_and_the_answer_arrives_whole(run, work, name, mode):
    answer = f"x = {list(range(100))}\n" + block("calc.py", "    return a - b", "    pass")
    attempt = [TOOLS[name][2](f"{work}/new.py")] if name in TOOLS else []
    report, model = run(name, [*attempt, {"say": answer}], mode=mode)
    assert (report.trouble, report.last_words.strip()) == (None, answer.strip())
    assert changes(work) == []
    if mode is Mode.COMPLETE:
        assert '"parameters' not in json.dumps(model.asked[0]["body"].get("tools"))


@pytest.mark.parametrize("name", USERS)
def test_a_bad_key_is_named(run, name):
    assert run(name, [{"error": 401, "repeat": "forever"}])[0].trouble is Trouble.AUTH


@pytest.mark.parametrize("name", USERS)
def test_the_probes_pass(tmp_path, name):
    with MockChatModel([]) as model:
        env = real_agents.environment(name, tmp_path, model) | USERS[name](tmp_path, model.url)
        assert failing_probes(adapters.load(name), env) == []
