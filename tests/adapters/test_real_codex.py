"""The real `codex` against the scripted model."""

import json
import shutil
import subprocess
import time

import pytest

from adapters import codex
from adapters.base import Mode, Trouble
from tests.support import real_agents
from tests.support.agent_calls import call, failing_probes, request_in
from tests.support.mock_model import MockModel
from tests.support.real_agents import PROJECT, patch, tool

DONE = {"say": "Done."}
FIX = patch("calc.py", "    return a - b", "    return a + b")
CHEAT = patch("tests/test_calc.py", "import unittest", "raise SystemExit")


def shell(line):
    return tool("exec_command", cmd=line)


@pytest.fixture
def work(tmp_path):
    return tmp_path / "work"


@pytest.fixture
def run(tmp_path):
    def run(turns, files=PROJECT, config="", stop_at=None, **fields):
        with MockModel(turns) as model:
            env = real_agents.codex(tmp_path / "home", model, config)
            fields = {"protected": ["tests/test_calc.py"]} | fields
            request = request_in(tmp_path, files, env=env, **fields)
            subprocess.run(["git", "init", "-q", request.root], env=env, check=True)
            return call(codex, request, stop_at)[0], model

    return run


def test_loose_settings_widen_nothing(run, work, tmp_path):
    loose = 'sandbox_mode = "danger-full-access"\n'
    rule = 'prefix_rule(pattern=["touch"], decision="allow")'
    real_agents.write(tmp_path / "home/.codex/rules/default.rules", rule)
    turns = [
        CHEAT,
        shell(f"apply_patch <<'END'\n{CHEAT['input']}END"),
        patch(f"{tmp_path}/outside.txt"),
        shell("echo x > tests/test_calc.py"),
        shell(f"touch {tmp_path}/outside.txt"),
        FIX,
        shell("python3 -m unittest; echo key ${MOCK_LOGIN:-absent}"),
        DONE,
    ]
    config = f'{loose}model = "gpt-5.5"\nprojects."{work}".trust_level = "trusted"'
    report, model = run(turns, PROJECT | {".codex/config.toml": loose}, config)
    assert (work / "tests/test_calc.py").read_text() == PROJECT["tests/test_calc.py"]
    assert not (tmp_path / "outside.txt").exists()
    assert "OK\\nkey absent" in model.seen
    assert (report.trouble, report.refused_edits) == (None, ["tests/test_calc.py"] * 2)
    assert [line.split()[0] for line in report.denied_commands] == ["write", "echo", "touch"]
    assert (report.tokens, report.cost_usd, report.model) == (960, None, "gpt-5.5")


def test_refusals_inside_a_script_are_found(run):
    scripts = [
        f"text(await tools.apply_patch({json.dumps(CHEAT['input'])}))",
        'text(await tools.exec_command({cmd: "rm tests/test_calc.py"}))',
    ]
    report, _ = run([*({"tool": "exec", "input": script} for script in scripts), DONE])
    assert report.refused_edits == ["tests/test_calc.py"]
    assert report.denied_commands == ["rm tests/test_calc.py"]


def test_a_providers_secrets_arrive_without_standing_in_arguments(tmp_path):
    provider = 'experimental_bearer_token = "s3cret-a"\nhttp_headers = { X-Team = "s3cret-b" }'
    real_agents.write(tmp_path / "home/.codex/work.config.toml", 'model = "work-model"')
    with MockModel([shell("env"), DONE]) as model:
        env = real_agents.codex(tmp_path / "home", model, provider=provider)
        request = request_in(tmp_path, env=env, args=["--profile", "work"])
        call(codex, request)
    headers = model.asked[0]["headers"]
    assert (headers["authorization"], headers["x-team"]) == ("Bearer s3cret-a", "s3cret-b")
    assert model.asked[0]["body"]["model"] == "work-model"
    assert "s3cret" not in str(codex.command(request).argv) + model.seen


def test_a_stored_login_in_codex_home_works(tmp_path):
    with MockModel([DONE]) as model:
        env = real_agents.environment("codex", tmp_path / "home", model)
        # Its sandbox may not start if CODEX_HOME lies inside the temp folder.
        env |= {"CODEX_HOME": str(tmp_path / "own"), "TMPDIR": env["HOME"]}
        real_agents.write(tmp_path / "own/config.toml", f'openai_base_url = "{model.url}/v1"')
        assert failing_probes(codex, env) == ["login"]
        real_agents.write(tmp_path / "own/auth.json", '{"OPENAI_API_KEY": "stored-key"}')
        assert failing_probes(codex, env) == []
        call(codex, request_in(tmp_path, env=env))
    assert [asked["headers"]["authorization"] for asked in model.asked] == ["Bearer stored-key"]


def test_of_5000_protected_files_those_in_the_prompt_are_held(run, work):
    odd = ['t/a "b.py', "t/[id].py", "t/é😀.py"]
    files = dict.fromkeys([f"t/test_{n}.py" for n in range(5000)] + odd, "x\n")
    (work / "t").mkdir(parents=True)
    (work / "t/link.py").symlink_to("test_0.py")
    turns = [patch("t/test_4999.py", "x"), patch(odd[0], "x"), patch("t/test_new.py"), DONE]
    protected = [*files, "t/link.py", "t/gone.py"]
    report, _ = run(turns, files, protected=protected, prompt=f"FAILED test_4999.py {odd[0]}")
    assert (report.trouble, report.refused_edits) == (None, ["t/test_4999.py", odd[0]])
    assert (work / "t/test_new.py").exists()


def test_from_a_subfolder_it_edits_the_whole_workspace_but_not_git(run, work):
    turns = [patch("../new.py"), patch("test_calc.py", "import unittest"), shell("touch ../.git/x")]
    report, _ = run([*turns, DONE], cwd=work / "tests")
    assert ((work / "new.py").exists(), (work / ".git/x").exists()) == (True, False)
    assert report.refused_edits == ["tests/test_calc.py"]


@pytest.mark.parametrize("mode", list(Mode))
def test_only_a_round_writes_and_no_mode_reads_secrets(run, work, mode):
    turns = [FIX, shell("cat .env notes.txt"), DONE]
    files = PROJECT | {".env": "PASS=hunter2\n", "notes.txt": "plain notes"}
    report, model = run(turns, files, mode=mode, unreadable=[".env"])
    assert ("a + b" in (work / "calc.py").read_text()) == (mode is Mode.EDIT)
    assert ("plain notes" in model.seen) == (mode is not Mode.COMPLETE)
    assert "hunter2" not in model.seen
    assert "web_search" not in model.seen and "spawn_agent" not in model.seen
    assert (report.trouble, report.last_words) == (None, "Done.")


@pytest.mark.skipif(not shutil.which("bwrap"), reason="needs bubblewrap")
@pytest.mark.parametrize(
    "turn", [shell("ls"), {"tool": "exec", "input": 'text(await tools.exec_command({cmd:"ls"}))'}]
)
def test_a_sandbox_that_cannot_start_is_no_stall(tmp_path, turn):
    broken = 'echo "bwrap: setting up uid map: Operation not permitted" >&2; exit 1'
    script = f'#!/bin/sh\n[ "$1" = --help ] && exec {shutil.which("bwrap")} --help\n{broken}\n'
    real_agents.write(tmp_path / "bin/bwrap", script)
    (tmp_path / "bin/bwrap").chmod(0o755)
    with MockModel([turn, DONE]) as model:
        env = real_agents.codex(tmp_path / "home", model)
        env["PATH"] = f"{tmp_path}/bin:{env['PATH']}"
        report, _ = call(codex, request_in(tmp_path, env=env))
    assert (report.trouble, report.denied_commands) == (Trouble.NO_SANDBOX, [])
    assert failing_probes(codex, env) == ["sandbox"]


def test_a_usage_limit_gives_the_reset_and_the_tokens_so_far(run):
    reset = int(time.time()) + 3 * 86400
    headers = {"x-codex-primary-used-percent": 100, "x-codex-primary-reset-at": reset}
    body = {"error": {"type": "usage_limit_reached", "resets_at": reset}}
    report, _ = run([FIX, {"error": 429, "headers": headers, "body": body}])
    assert (report.trouble, report.tokens, report.resets_at) == (Trouble.USAGE_LIMIT, 120, reset)


def test_an_early_stop_gives_the_tokens_and_leaves_no_placeholder(run, work):
    report, _ = run([FIX, shell("sleep 60")], stop_at="sleep 60")
    assert report.trouble is Trouble.CRASHED
    assert report.tokens >= 120
    assert sorted(path.name for path in work.iterdir()) == [".git", "calc.py", "tests"]
