"""Python: pytest or unittest, whichever the tests were written for."""

import re
import shlex
from pathlib import Path, PurePosixPath

from orchestrator.gate.detect.interpreters import Interpreter, choose
from orchestrator.gate.detect.site import TEST_FOLDERS, Detected, Site
from orchestrator.settings import Stage

MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "manage.py")

_TEST_FILE = re.compile(r"test.*\.py|.*_tests?\.py")
_PYTEST_FILE = re.compile(r"test_.*\.py|.*_test\.py")
_HAS_TESTS = re.compile(r"^\s*(async )?def test|\bTestCase\b", re.MULTILINE)
_ONLY_PYTEST_RUNS = re.compile(
    r"^((import|from) pytest\b|(async )?def test_|class Test\w*(\((object)?\))?:)", re.MULTILINE
)
_PYTEST_SECTION = re.compile(r"^\[(tool[.:])?pytest[].]", re.MULTILINE)


def find(site: Site) -> Detected | None:
    part_of_a_project = site.folder.name in TEST_FOLDERS or site.has("__init__.py")
    if part_of_a_project and site.folder != site.root and not site.has(*MANIFESTS):
        return None
    tests = _test_files(site)
    configured = _configures_pytest(site)
    if not tests and not configured:
        return None
    needs_pytest = configured or any(_ONLY_PYTEST_RUNS.search(site.text(path)) for path in tests)
    packages = _src_packages(site)
    python = choose(site, needs_pytest, ["ruff", "mypy", *packages])
    has_pytest = "pytest" in python.modules or python.installs
    start = f"{_import_path(site, python, packages)}{python.run}"
    pytest_would_miss = [path for path in tests if not _PYTEST_FILE.fullmatch(path.name)]
    prefers_pytest = python.own and "pytest" in python.modules and not pytest_would_miss

    if site.has("manage.py") and not needs_pytest:
        runner, commands = "Django", [f"{start} manage.py test --noinput"]
    elif needs_pytest or prefers_pytest:
        if not has_pytest and not python.own and (alone := site.tool("pytest")):
            has_pytest, start = True, _importing(".:src" if packages else ".") + alone
        else:
            start += " -m pytest"
        runner, commands = "pytest", [start + _pytest_paths(site, tests, configured)]
    else:
        runner, commands = "unittest", [f"{start} -m {run}" for run in _discoveries(site, tests)]
    gate = [
        Stage(name=f"{runner} {number}" if len(commands) > 1 else runner, run=command)
        for number, command in enumerate(commands, 1)
    ]
    ready = has_pytest or runner != "pytest"
    return Detected(f"{python.kind} with {runner}", gate, _checkers(site, python), ready)


def _test_files(site: Site) -> list[PurePosixPath]:
    """Those of this project, and not of another one inside it."""
    others = [inner.folder.relative_to(site.folder) for inner in site.below(MANIFESTS)]
    return [
        path
        for path in site.files
        if _TEST_FILE.fullmatch(path.name)
        and not any(map(path.is_relative_to, others))
        and _HAS_TESTS.search(site.text(path))
    ]


def _configures_pytest(site: Site) -> bool:
    site.table("pyproject.toml")  # no runner can start on a manifest that does not parse
    shared = map(site.text, ("pyproject.toml", "setup.cfg", "tox.ini"))
    own = ("pytest.ini", "pytest.toml", "conftest.py", "tests/conftest.py", "test/conftest.py")
    return site.has(*own) or any(map(_PYTEST_SECTION.search, shared))


def _pytest_paths(site: Site, tests: list[PurePosixPath], configured: bool) -> str:
    """Pytest overlooks a file such as tests.py unless it is named."""
    if configured or any(_PYTEST_FILE.fullmatch(path.name) for path in tests):
        return ""
    return "".join(f" {site.word(site.folder / path)}" for path in tests)


def _src_packages(site: Site) -> list[str]:
    if site.has("src/__init__.py"):
        return []
    inside = (path for path in site.files if path.parts[0] == "src" and path.suffix == ".py")
    names = {path.parts[1].removesuffix(".py") for path in inside}
    return sorted(filter(str.isidentifier, names - {"__main__"}))


def _import_path(site: Site, python: Interpreter, packages: list[str]) -> str:
    """Without an editable install, the tests would see no code in src/, or a stale copy."""
    found = (Path(python.modules[name]).resolve() for name in packages if name in python.modules)
    editable = any(path.is_relative_to(site.folder / "src") for path in found)
    if (
        not packages
        or editable
        or (python.installs and site.table("pyproject.toml", "build-system"))
    ):
        return ""
    return _importing("src")


def _importing(folders: str) -> str:
    return f"PYTHONPATH={folders}${{PYTHONPATH:+:$PYTHONPATH}} "


def _discoveries(site: Site, tests: list[PurePosixPath]) -> list[str]:
    """Unittest looks only inside packages, and only for one pattern of names."""
    searches = set()
    for path in tests:
        top = next(f for f in path.parents if not f.parts or not site.has(f"{f}/__init__.py"))
        pattern = "" if path.name.startswith("test") else f"*_{path.name.rpartition('_')[2]}"
        options = ["-s", str(top)] * bool(top.parts) + ["-p", pattern] * bool(pattern)
        searches.add(shlex.join(["unittest", "discover", *options] if options else ["unittest"]))
    return sorted(searches)


def _checkers(site: Site, python: Interpreter) -> list[Stage]:
    """Only those that the project both configures and installs in its own environment."""
    tools = site.table("pyproject.toml", "tool")
    mypy_ini = site.text("mypy.ini") + site.text(".mypy.ini")
    used = {
        "ruff check": "ruff" in tools or site.has("ruff.toml", ".ruff.toml"),
        "mypy": {"files", "packages"} & site.table("pyproject.toml", "tool", "mypy").keys()
        or re.search(r"^(files|packages) *=", mypy_ini, re.MULTILINE),
    }
    return [
        Stage(name=tool, run=f"{python.run} -m {command}")
        for command in used
        if used[command] and python.own and (tool := command.split()[0]) in python.modules
    ]
