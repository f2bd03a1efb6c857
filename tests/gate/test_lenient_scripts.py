"""A script that stops at every error, but lets one step fail, means it."""

import json

import pytest

from orchestrator.gate.scripts import ignores_only_on_purpose
from tests.support.outputs import FOLDER

CAREFUL = "set -e\nlint || true\n"


@pytest.mark.parametrize(
    ("command", "files", "on_purpose"),
    [
        ("sh a.sh", {"a.sh": CAREFUL}, True),
        ("./a.sh", {"a.sh": "#!/bin/sh -e\nif shop --bad 2>&1; then exit 1; fi\n"}, True),
        ("./a.sh", {"a.sh": "set -euo pipefail\n! shop --bad\ncheck | tee log\n"}, True),
        ("make", {"Makefile": "all: a | b\n\t-lint\n\tcheck && echo done\n"}, True),
        ("npm test", {"package.json": json.dumps({"scripts": {"test": "lint || true"}})}, True),
        ("sh a.sh", {"a.sh": "echo 'style (advisory)'\nlint\ncheck\n"}, True),
        ("sh a.sh", {"a.sh": "set -e\necho bad | lint && exit 1\nshop | diff - want\n"}, True),
        ("flake8 --exit-zero", {}, True),
        ("tox", {"tox.ini": "[testenv]\ncommands = flake8 --exit-zero\n"}, True),
        ("ruff check --exit-zero", {}, False),
        ("lint || true", {}, False),
        ("sh a.sh; true", {"a.sh": CAREFUL}, False),
        ("sh a.sh", {"a.sh": "set -e\nlint\n"}, False),
        ("sh a.sh", {"a.sh": "# set -e\nlint || true\ncheck\n"}, False),
        ("sh a.sh", {"a.sh": f"{CAREFUL}check | tee log\n"}, False),
        ("sh a.sh", {"a.sh": f"{CAREFUL}check &\nwait\n"}, False),
        ("sh a.sh", {"a.sh": f"{CAREFUL}set +e\ncheck\n"}, False),
        ("sh a.sh", {"a.sh": "set -e\nall() { lint; check; }\nif all; then echo ok; fi\n"}, False),
        ("sh a.sh", {"a.sh": f"{CAREFUL}make\n", "Makefile": "all:\n\tlint; check\n"}, False),
        ("sh a.sh", {"a.sh": f"{CAREFUL}sh b.sh\n", "b.sh": "lint\ncheck\n"}, False),
        ("sh a.sh", {"a.sh": f'{CAREFUL}sh "$HERE/b.sh"\n'}, False),
        ("npm test", {"package.json": "[]"}, False),
    ],
)
def test_only_a_careful_script_is_taken_at_its_word(tmp_path, command, files, on_purpose):
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert ignores_only_on_purpose(command, tmp_path) == on_purpose


@pytest.mark.parametrize(
    ("script", "green"),
    [
        ("set -e\nflake8 || true\n", True),
        ("flake8 | cat\n", False),
        (f"set -e\ncat '{FOLDER}/pytest-q.txt' || true\n", False),
    ],
)
def test_it_may_let_findings_pass_but_never_failed_tests(make_project, script, green):
    project = make_project({"check.sh": script})
    project.program("flake8", f"cat '{FOLDER}/flake8-default.txt'; exit 1")
    assert project.json("gate", "--gate", "sh check.sh")["green"] == green
