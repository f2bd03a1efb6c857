"""`untilgreen hook install` and `uninstall`."""

import json
import subprocess

import pytest

from orchestrator.hooks.codeowners import patterns
from tests.support.project import BIN

CLAUDE, CODEX = ".claude/settings.json", ".codex/hooks.json"
THEIRS = {
    "permissions": {"allow": ["Bash(ls)"]},
    "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say fertig ✓"}]}], "Setup": []},
}


def commands(project, file, event):
    groups = json.loads(project.read(file))["hooks"][event]
    return [hook["command"] for group in groups for hook in group["hooks"]]


def test_it_merges_can_be_repeated_and_is_undone(calc):
    text = json.dumps(THEIRS, indent=4, ensure_ascii=False) + "\n"
    calc.write({CLAUDE: text.replace("\n", "\r\n")})
    before = calc.state()
    printed = calc.untilgreen("hook", "install").stdout
    for line in ("/tests/", "/untilgreen.toml", "/.codex/"):
        assert f"\n{line} developer@example.invalid" in printed
    installed = calc.state()
    assert "already in" in calc.untilgreen("hook", "install").stdout
    assert calc.state() == installed

    calc.untilgreen("hook", "install", "--agent", "claude", "--max-rounds", "3")
    ours = f"{BIN}/untilgreen hook stop"
    assert commands(calc, CLAUDE, "Stop") == ["say fertig ✓", f"{ours} --max-rounds=3"]
    assert commands(calc, CODEX, "Stop") == [ours]
    calc.untilgreen("hook", "uninstall")
    assert calc.state() == before
    assert not (calc.root / ".codex").exists()
    assert "No hooks" in calc.untilgreen("hook", "uninstall").stdout


def test_the_installed_command_runs_as_written(calc):
    (calc.bin / "untilgreen").symlink_to(BIN / "untilgreen")
    calc.untilgreen("hook", "install", "--gate", 'echo "it\'s" $((6 * 7)); false')
    [command] = commands(calc, CLAUDE, "Stop")
    assert command.startswith("untilgreen hook stop")
    calc.write({"calc.py": ""})
    reply = subprocess.check_output(["sh", "-c", command], input=b"{}", cwd=calc.root, env=calc.env)
    assert "it's 42" in json.loads(reply)["reason"]


def test_a_linked_private_file_stays_so(calc):
    (real := calc.outside / "settings.json").write_text('\ufeff{"model": "opus"}')
    real.chmod(0o600)
    (calc.root / ".claude").mkdir()
    (calc.root / CLAUDE).symlink_to(real)
    calc.untilgreen("hook", "install")
    assert list(json.loads(real.read_text())) == ["model", "hooks"]
    assert real.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("content", [b"{,}", b'{"hooks": {"Stop": {}}}', "{}".encode("utf-16")])
def test_a_file_that_cannot_be_merged_changes_nothing(calc, content):
    calc.write({CODEX: content})
    before = calc.state()
    done = calc.untilgreen("hook", "install")
    assert (done.returncode, calc.state()) == (64, before)
    assert CODEX in done.stderr


def test_codeowners_lines_are_few():
    protected = ["my tests/a", "my tests/b/c", "x/a_test.go", "y/b_test.go", "x/[id].json"]
    found = patterns(protected, [*protected, "x/a.go", "y/b.go"])
    assert found == ["*_test.go", "/my\\ tests/", "/x/?id?.json"]
