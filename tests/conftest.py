import pytest

from tests.support.project import COUNTER, Project


@pytest.fixture
def make_project(tmp_path):
    """Makes a git repo with one commit of the given files, and a HOME of its own."""
    made = []

    def make(files, name="project"):
        made.append(Project(tmp_path, name, files))
        return made[-1]

    yield make
    for project in made:
        project.end_processes()


@pytest.fixture
def counter(make_project):
    return make_project(COUNTER)


@pytest.fixture
def calc(make_project):
    """A Python project in which `add` subtracts."""
    tests = """\
import unittest

from calc import add


class AddTest(unittest.TestCase):
    def test_add(self):
        self.assertEqual(add(2, 3), 5)

    def test_zero(self):
        self.assertEqual(add(2, 0), 2)
"""
    return make_project(
        {
            "calc.py": "def add(a, b):\n    return a - b\n",
            "tests/__init__.py": "",
            "tests/test_calc.py": tests,
            "untilgreen.toml": 'gate = "python -m unittest"\n',
        }
    )
