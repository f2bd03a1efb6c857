import os
import sys
import tomllib

import pytest

from orchestrator.settings import Settings


@pytest.fixture
def project(make_project):
    return make_project({"test_a.py": "def test_a(): pass\n"})


def written(folder):
    return tomllib.loads((folder / "untilgreen.toml").read_text())


def test_the_detected_gate_is_written_down_and_works(project):
    done = project.untilgreen("init")
    assert "a Python project with pytest" in done.stdout
    assert written(project.root) == {"gate": [{"name": "pytest", "run": "python3 -m pytest"}]}
    assert not (project.root / "AGENTS.md").exists()
    assert project.untilgreen("gate").returncode == 0


def test_given_commands_are_written_as_they_are_in_the_current_folder(project):
    (project.root / "sub").mkdir()
    odd = "echo \"a\\b\" 'é' [x]\ntrue"
    project.untilgreen("init", "--gate", odd, "--gate", "b", "--full-gate", "c", cwd="sub")
    settings = Settings(**written(project.root / "sub"))
    assert [stage.run for stage in settings.gate] == [odd, "b"]
    assert [stage.run for stage in settings.full_gate] == ["c"]


def test_only_force_replaces_a_gate_and_it_keeps_other_settings(project):
    before = 'max_rounds = 3  # mine\ngate = "old"\nfull_gate = "old"\n[agents.a]\ncommand = "x"\n'
    (project.root / "untilgreen.toml").write_text(before)
    refused = project.untilgreen("init")
    assert (refused.returncode, "--force" in refused.stderr) == (64, True)
    assert (project.root / "untilgreen.toml").read_text() == before
    project.untilgreen("init", "--force", "--gate", "new")
    expected = {"max_rounds": 3, "gate": [{"run": "new"}], "agents": {"a": {"command": "x"}}}
    assert written(project.root) == expected


def test_a_second_note_replaces_the_first_and_nothing_else(project):
    notes = project.root / "AGENTS.md"
    notes.write_bytes(b"caf\xe9\r\nno newline")
    project.untilgreen("init", "--agents-md", "--gate", "first")
    notes.write_bytes(notes.read_bytes() + b"later\n")
    project.untilgreen("init", "--agents-md", "--force", "--gate", r"second \1")
    text = notes.read_bytes()
    assert text.startswith(b"caf\xe9\r\nno newline\n\n")
    assert text.endswith(b"later\n")
    assert (text.count(b"first"), text.count(rb"second \1")) == (0, 1)


def test_the_note_can_be_added_later_and_gives_the_gate_as_it_was_edited(project):
    (project.root / "untilgreen.toml").write_text('gate = "edited"\n')
    assert project.untilgreen("init", "--agents-md").returncode == 0
    assert "\nedited\n" in (project.root / "AGENTS.md").read_text()
    assert written(project.root) == {"gate": "edited"}


@pytest.mark.parametrize(("answer", "noted"), [(b"y\n", True), (b"\n", False)])
def test_a_terminal_is_asked_about_the_note(project, answer, noted):
    ours, theirs = os.openpty()
    os.write(ours, answer)
    project.start("init", stdin=theirs, stdout=theirs).communicate(timeout=60)
    os.close(ours)
    os.close(theirs)
    assert (project.root / "AGENTS.md").exists() == noted


@pytest.mark.parametrize(("arguments", "code"), [((), 78), (("--gate", " "), 64)])
def test_with_no_gate_nothing_is_written(make_project, arguments, code):
    project = make_project({"README": ""})
    done = project.untilgreen("init", *arguments)
    assert (done.returncode, "--gate" in done.stderr) == (code, True)
    assert not (project.root / "untilgreen.toml").exists()


def test_a_poetry_gate_is_written_without_this_machines_paths(make_project):
    files = {"pyproject.toml": "[tool.poetry]\n", "tests/test_a.py": "def test_a(): pass\n"}
    project = make_project(files)
    project.program("poetry", f'echo "{sys.prefix}"')
    project.untilgreen("init")
    assert '"poetry run python -m pytest"' in project.read("untilgreen.toml")
