"""The PreToolUse hook, through its standard input."""

import json
import random
import shlex
import subprocess

import pytest

from orchestrator.hooks.protocol import Event
from orchestrator.hooks.targets import targets
from tests.support.real_agents import patch, write

TEST = "tests/test_calc.py"


def test_it_refuses_edits_to_the_check_however_the_path_is_spelt(calc, chat):
    (calc.root / "link.py").symlink_to(TEST)
    (calc.outside / "alias").symlink_to(calc.root)
    talk = chat(calc)
    spellings = [TEST, f"{calc.root}/x/../{TEST}", "link.py", f"{calc.outside}/alias/{TEST}"]
    for path in spellings:
        assert TEST in talk.refusal("Edit", file_path=path)
    for path in ("untilgreen.toml", ".claude/settings.local.json", ".codex/hooks.json"):
        assert path in talk.refusal("Write", file_path=path)
    assert talk.refusal("apply_patch", command=patch(TEST, "old")["input"])
    assert talk.refusal("Bash", command="rm -r tests")
    assert talk.refusal("Bash", command="mv .codex away; rm -r .claude")
    assert chat(calc, cwd="tests").refusal("Edit", file_path="test_calc.py")


def test_all_else_is_left_to_the_cli(calc, chat):
    talk = chat(calc)
    for path in ("calc.py", "tests/test_new.py", "tests/test_calc", f"../{TEST}"):
        assert not talk.refusal("Write", file_path=path)
    assert not talk.refusal("Read", file_path=TEST)
    assert not talk.refusal("Bash", command=f"cat {TEST} > copy")
    assert not talk.refusal("Edit")


def test_a_new_test_is_open_for_its_turn_and_settings_apply_from_the_next(calc, chat):
    talk = chat(calc)
    talk.prompt()
    calc.write({"tests/test_new.py": "assert True\n", "untilgreen.toml": f'allow = "{TEST}"\n'})
    assert not talk.refusal("Edit", file_path="tests/test_new.py")
    assert talk.refusal("Edit", file_path=TEST)
    talk.prompt()
    assert talk.refusal("Edit", file_path="tests/test_new.py")
    assert not talk.refusal("Edit", file_path=TEST)


def test_it_takes_the_gates_options(calc, chat):
    calc.write({"check.sh": "true\n"})
    assert not chat(calc).refusal("Edit", file_path="calc.py")
    talk = chat(calc, "--gate", "sh check.sh", "--protect", "c*.py", "--allow", TEST)
    assert talk.refusal("Write", file_path="coming.py")
    assert talk.refusal("Edit", file_path="calc.py")
    assert talk.refusal("Edit", file_path="check.sh")
    assert not talk.refusal("Edit", file_path=TEST)
    assert not talk.refusal("Write", file_path="other.py")


def test_within_a_turn_it_needs_no_git_and_no_large_library(calc, chat):
    talk = chat(calc)
    talk.prompt()
    env = {"PATH": "", "PYTHONPROFILEIMPORTTIME": "1"}
    process = calc.start("hook", "pre-tool-use", stdin=subprocess.PIPE, env=env)
    call = {"tool_name": "Edit", "tool_input": {"file_path": TEST}}
    reply, imports = process.communicate(json.dumps(talk.fields | call))
    assert "deny" in reply
    loaded = {line.split()[-1] for line in imports.splitlines()}
    assert "json" in loaded
    assert not loaded & {"pydantic", "rich", "sh", "psutil", "pathspec", "subprocess"}


def shell_targets(folder, line):
    event = Event("", str(folder), "", "Bash", {"command": line}, "", False)
    return {path.removeprefix(f"{folder}/") for path in targets(event)}


@pytest.mark.parametrize(
    ("line", "changed"),
    [
        ("rm -f t/a b", {"t/a", "b"}),
        ("git rm t/*", {"t/a"}),
        ("ls && cd t; echo x >>a 2>&1", {"t/a"}),
        ("ls # it is > b\nsed -i.bak s/x/y/ 't/a'", {"t/a"}),
        ("cat t/a | tee b", {"b"}),
        ("cp x/a t", {"t/a"}),
        ("git mv t u", {"t"}),
        ("cat > b <<'END'\nrm t/a\nEND", {"b"}),
        ("apply_patch <<'END'\n*** Delete File: t/a\nEND", {"t/a"}),
        ("cp b t/", set()),
        ("cp t/a c", set()),
        ("sed -n 1p t/a", set()),
        ("grep '>' t/a", set()),
        ("echo 'rm t/a; rm b'", set()),
        ("tee < t/a", set()),
        ("git rm --cached t/a", set()),
        ("echo 'never closed > b", set()),
    ],
)
def test_what_a_shell_line_plainly_changes(tmp_path, line, changed):
    write(tmp_path / "t/a", "")
    write(tmp_path / "b", "")
    assert shell_targets(tmp_path, line) == changed


def test_quoted_text_is_no_command_and_no_text_hides_an_earlier_one(tmp_path):
    pieces = [*"'\"\\#;&|<>()\n~[\0", " ", " ", "rm ", "mv ", "cd ", "git ", "sed -i ", "a", "<<"]
    chance = random.Random(6)
    for _ in range(1000):
        text = "".join(chance.choices(pieces, k=chance.randrange(12)))
        assert shell_targets(tmp_path, f"echo {shlex.quote(text)} a") == set()
        assert "b" in shell_targets(tmp_path, f"echo > b; {text}")
