import subprocess

import pytest

from orchestrator.outcomes import CannotProceed
from tests.support.folders import CRON, ENV, Folder

CODE = "def add(a, b):\n    return a - b\n"
PYTEST = """
from calc import add
def test_add(): assert add(1, 2) == 3
def test_zero(): assert add(1, 0) == 1
"""
UNITTEST = """
import unittest
from calc import add
class AddTest(unittest.TestCase):
    def test_add(self): self.assertEqual(add(1, 2), 3)
    def test_zero(self): self.assertEqual(add(1, 0), 1)
"""


@pytest.mark.parametrize(
    "files",
    [
        {"calc.py": CODE, "test_calc.py": UNITTEST},
        {"calc.py": CODE, "tests.py": UNITTEST},
        {"calc.py": CODE, "tests/test_calc.py": UNITTEST},
        {"calc.py": CODE, "tests/__init__.py": "", "tests/test_calc.py": UNITTEST},
        {"calc.py": CODE, "my tests/unit/calc_test.py": UNITTEST},
        {"src/calc/__init__.py": CODE, "tests/test_calc.py": UNITTEST},
    ],
)
def test_unittest_finds_the_tests_of_any_layout(tmp_path, files):
    project = Folder(tmp_path, files).with_venv(dev_tools=False)
    assert project.detect(env=CRON).why == "a Python project with unittest"
    assert project.run_detected(env=CRON) == [(1, 1)]


@pytest.mark.parametrize(
    "files",
    [
        {"calc.py": CODE, "tests/test_calc.py": PYTEST},
        {"calc.py": CODE, "tests.py": PYTEST},
        {"src/calc.py": CODE, "tests/test_calc.py": PYTEST},
    ],
)
def test_pytest_in_a_virtualenv_runs_from_a_bare_path(tmp_path, files):
    assert Folder(tmp_path, files).with_venv().run_detected(env=CRON) == [(1, 1)]


def test_a_plain_project_uses_the_python_on_path(tmp_path):
    project = Folder(tmp_path, {"calc.py": CODE, "test_calc.py": PYTEST})
    assert project.commands() == ["python3 -m pytest"]


def test_unittest_never_stands_in_for_a_missing_pytest(tmp_path):
    files = {"test_a.py": PYTEST, "test_b.py": UNITTEST}
    project = Folder(tmp_path, files).with_venv(dev_tools=False)
    assert project.commands() == [".venv/bin/python -m pytest"]


def test_a_subfolder_uses_the_virtualenv_at_the_root(tmp_path):
    project = Folder(tmp_path, {"a/b/calc.py": CODE, "a/b/tests/test_calc.py": PYTEST}).with_venv()
    assert project.commands("a/b") == ["../../.venv/bin/python -m pytest"]
    assert project.run_detected("a/b/tests") == [(1, 1)]


def test_an_editable_install_needs_no_import_path(tmp_path):
    project = Folder(tmp_path, {"src/calc.py": CODE, "tests/test_calc.py": PYTEST}).with_venv()
    next(tmp_path.glob(".venv/lib/*/site-packages")).joinpath("a.pth").write_text(f"{tmp_path}/src")
    assert project.commands() == [".venv/bin/python -m pytest"]


@pytest.mark.parametrize(
    ("manifest", "options"),
    [
        ("[dependency-groups]\ndev = ['pytest>=8']", ""),
        ("[dependency-groups]\ndev = ['ruff']\nunit = ['pytest']", "--group unit "),
        ("[project.optional-dependencies]\ntest = ['pytest']", "--extra test "),
        ("", "--with pytest "),
    ],
)
def test_uv_is_asked_for_whatever_holds_pytest(tmp_path, manifest, options):
    files = {"pyproject.toml": manifest, "uv.lock": "", "test_calc.py": PYTEST}
    project = Folder(tmp_path, files).with_programs(".bin/uv")
    env = {"PATH": f"{tmp_path}/.bin:/usr/bin:/bin"}
    assert project.commands(env=env) == [f"uv run {options}python -m pytest"]


def test_checkers_must_be_configured_and_installed(tmp_path):
    manifest = "[tool.ruff]\n[tool.mypy]\nstrict = true\n"
    project = Folder(tmp_path, {"pyproject.toml": manifest, "test_calc.py": PYTEST})
    assert project.detect().full_gate == []
    assert [stage.name for stage in project.with_venv().detect().full_gate] == ["ruff"]
    project.write({"pyproject.toml": manifest + "files = ['calc.py']\n"})
    assert [stage.name for stage in project.detect().full_gate] == ["ruff", "mypy"]


def test_files_that_hold_no_tests_or_belong_to_others_are_no_gate(tmp_path):
    files = {"testing.py": CODE, "node_modules/x/test_a.py": PYTEST, "examples/test_a.py": PYTEST}
    assert Folder(tmp_path, files).detect() is None


def test_a_tracked_test_that_was_deleted_is_passed_over(tmp_path):
    project = Folder(tmp_path, {"test_calc.py": PYTEST})
    subprocess.run(["git", "add", "."], cwd=tmp_path, env=ENV, check=True)
    (tmp_path / "test_calc.py").unlink()
    assert project.detect() is None


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("pyproject.toml", "[project"),
        ("pyproject.toml", "tool = 3"),
        ("Cargo.toml", "= ="),
        ("package.json", "{"),
        ("package.json", "[]"),
        ("package.json", '{"scripts": "jest"}'),
    ],
)
def test_a_bad_manifest_is_named(tmp_path, name, text):
    with pytest.raises(CannotProceed, match=f"Cannot read {name}"):
        Folder(tmp_path, {name: text, "test_calc.py": PYTEST}).detect()
