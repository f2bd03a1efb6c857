"""A pytest plug-in that collects and runs only the files and tests in ONLY_THESE_TESTS.

It runs in the project's Python, which may be old, and has this folder to itself so that it
shadows none of the project's modules. Names are matched as pytest prints them, which arguments
cannot do for every parameter id.
"""

from __future__ import annotations

import json
import os
from pathlib import Path

import pytest

_NAMES = frozenset(json.loads(os.environ["ONLY_THESE_TESTS"]))
_FILES = {Path(os.path.abspath(name.partition("::")[0])) for name in _NAMES}
_PATHS = _FILES | {folder for file in _FILES for folder in file.parents}
_WHOLE_FILES = any("::" not in name for name in _NAMES)
_FUNCTIONS = {name.partition("::")[2].partition("[")[0].rpartition("::")[2] for name in _NAMES}


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    # A few tests cannot meet a coverage threshold.
    early_config.known_args_namespace.no_cov = True


def pytest_ignore_collect(collection_path: Path) -> bool | None:
    return None if collection_path in _PATHS or collection_path.name == "__init__.py" else True


@pytest.hookimpl(tryfirst=True)
def pytest_pycollect_makeitem(name: str, obj: object) -> list[pytest.Item] | None:
    """Leave out other functions before their parameters, which can be thousands, are expanded."""
    return None if _WHOLE_FILES or name in _FUNCTIONS or isinstance(obj, type) else []


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    aliases = {item: _aliases(config, item) for item in items}
    known = set().union(*aliases.values())
    # An id that holds an address or a time is new in every run: run all cases of its function.
    wanted = {name if name in known else _without_id(name) for name in _NAMES}
    # With one of them missing the count would be too low. No test at all asks for the whole stage.
    items[:] = [item for item in items if aliases[item] & wanted] if wanted <= known else []


def pytest_collection_finish() -> None:
    """A test that starts pytest itself must not be narrowed too."""
    plugins = os.environ.pop("PYTEST_PLUGINS", "").split(",")
    others = ",".join(plugin for plugin in plugins if plugin != __name__)
    if others:
        os.environ["PYTEST_PLUGINS"] = others


def _aliases(config: pytest.Config, item: pytest.Item) -> set[str]:
    file, separator, inside = item.nodeid.partition("::")
    file = os.path.relpath(config.rootpath / file, config.invocation_params.dir)
    return {file, file + separator + inside, _without_id(file + separator + inside)}


def _without_id(name: str) -> str:
    file, separator, inside = name.partition("::")
    return file + separator + inside.partition("[")[0]
