import random
import shlex
from dataclasses import replace

import pytest

from orchestrator.gate.narrow import narrowed
from orchestrator.gate.narrow.command import Command
from orchestrator.gate.reading import Failure, Reading
from orchestrator.settings import Stage
from tests.support.folders import ENV, Folder, needs

PYTEST = r'''
"""
>>> 1
2
"""
import os, unittest, pytest

@pytest.mark.parametrize("text", ["ok", "two words", "a - b[0]", "x::y", "it's $HOME", "é\n"])
def test_id(text): assert text == "ok"

class TestCart:
    def test_total(self): assert "ON" not in os.environ and False
    def test_fine(self): pass

class Old(unittest.TestCase):
    def test_sub(self):
        for i in (1, 2):
            with self.subTest(i=i): self.fail()
    def test_total(self): pass
'''
UNRELATED = "open(__file__ + '.imported', 'a').write('x')\ndef test_id(): pass\n"
UNITTEST = """
import unittest
class A(unittest.TestCase):
    def test_fine(self): pass
    def test_bad(self):
        "Has a docstring."
        self.fail()
    def test_sub(self):
        for i in (1, 2):
            with self.subTest(i=i): self.fail()
class B(unittest.TestCase):
    @classmethod
    def setUpClass(cls): raise OSError
    def test_never(self): pass
"""


def failing(*names, tool="pytest", **fields):
    failures = tuple(Failure(name, tool=tool) for name in names)
    return replace(Reading((tool,), True, len(names), 1, failures=failures), **fields)


@pytest.mark.parametrize(
    ("line", "subfolder"),
    [
        ("python -m pytest -q --doctest-modules app/tests", ""),
        ("PYTHONPATH=src pytest tests/*.py -p no:cacheprovider", "app"),
        ("cd app/tests && pytest -n 1 2>&1 | cat", ""),
        pytest.param("make test", "", marks=needs("make")),
    ],
)
def test_pytest_runs_exactly_the_failing_tests(tmp_path, line, subfolder):
    files = {"pytest.ini": "", "app/tests/test_a.py": PYTEST, "Makefile": "test:\n\tpytest\n"}
    _, passed = Folder(tmp_path, files).narrow(line, subfolder)
    assert passed <= 1  # pytest counts the parent of unittest's failed subtests as passed


def test_pytest_does_not_import_other_files(tmp_path):
    Folder(tmp_path, {"t/test_a.py": PYTEST, "t/test_b.py": UNRELATED}).narrow("pytest")
    assert (tmp_path / "t/test_b.py.imported").read_text() == "x"


def run_only(project, *names):
    only = narrowed(Stage(run="pytest"), failing(*names), project.root)
    return project.run(only.run, env=ENV | dict(only.env))[1]


def test_an_id_that_changed_runs_its_whole_function(tmp_path):
    reading = run_only(Folder(tmp_path, {"test_a.py": PYTEST}), "test_a.py::test_id[0x7f00]")
    assert (reading.failing, reading.passed) == (5, 1)


def test_a_test_that_is_gone_leaves_no_count_that_is_too_low(tmp_path):
    project = Folder(tmp_path, {"test_a.py": PYTEST})
    assert run_only(project, "test_a.py::TestCart::test_total", "test_a.py::test_x").found_no_test


def test_too_many_names_fall_back_to_their_files(tmp_path):
    names = [f"test_a.py::test_{number:050}" for number in range(3000)]
    project = Folder(tmp_path, {"test_a.py": "def test_a(): pass", "test_b.py": UNRELATED})
    assert run_only(project, *names).passed == 1


def test_a_pytest_that_a_test_starts_is_left_whole(tmp_path):
    outer = "import os\ndef test_a(): assert os.system('pytest inner.py') == 0\n"
    project = Folder(tmp_path, {"test_a.py": outer, "inner.py": "def test_b(): pass"})
    assert run_only(project, "test_a.py::test_a").passed == 1


@pytest.mark.parametrize(
    ("line", "package"),
    [
        ("python -m unittest -v", True),
        ("python -m unittest -b tests.test_a", True),
        ("python -m unittest discover -s tests -p 'test_*.py' -v", False),
        ("PYTHONPATH=. python -W error -m unittest discover tests", False),
        ("python -m unittest discover -v --start-directory=tests -t .", True),
    ],
)
def test_unittest_runs_exactly_the_failing_tests(tmp_path, line, package):
    files = {"tests/test_a.py": UNITTEST} | ({"tests/__init__.py": ""} if package else {})
    assert Folder(tmp_path, files).narrow(line)[1] == 0


@pytest.mark.parametrize(
    ("line", "reading"),
    [
        ("pytest", failing()),
        ("pytest", failing("a.py::test_a", broken=True)),
        ("pytest -x", failing("a.py::test_a", partial=True)),
        ("pytest", failing("a.py::test_a", failing=2)),
        ("pytest -rN", failing("test_a")),
        ("tox", failing("a.py::test_a")),
        ("ruff check", failing("a.py:1", tool="ruff")),
        ("./check", Reading(failures=(Failure("a.py::t", tool="pytest"), Failure("a.py:1")))),
        ("make test", failing("test_a (a.A.test_a)", tool="unittest")),
        ("python -m unittest | tee log", failing("test_a (a.A.test_a)", tool="unittest")),
        ("python -m unittest", failing("add (calc)", tool="unittest")),
        ("cargo test", failing("src/lib.rs - double (line 1)", tool="cargo")),
        ("go test ./... && go vet", failing("TestA", tool="go")),
    ],
)
def test_what_cannot_be_narrowed_safely_is_not(tmp_path, line, reading):
    assert narrowed(Stage(run=line), reading, tmp_path) is None


def test_parsing_keeps_every_word_and_never_raises(tmp_path):
    chance = random.Random(1)

    def text():
        return "".join(chance.choices("ab-= \t\n'\"\\$&|;#*(`", k=chance.randrange(8)))

    for _ in range(2000):
        words = [text() for _ in range(chance.randrange(4))]
        command = Command.parse(shlex.join(["go", "test", *words]), tmp_path, "go test")
        assert shlex.split(command.adding(["a b"]).run) == ["go", "test", *words, "a b"]
        Command.parse(f"cd {text()} && {text()} go test", tmp_path, "go test")
