"""What a gate's own scripts say about steps that may fail."""

import json

import pytest

from orchestrator.gate.scripts import Excused, excused_by
from tests.support.outputs import FOLDER

NOTHING, CRASHES, FINDINGS = Excused
CAREFUL = "set -e\n! shop --bad\n"


@pytest.mark.parametrize(
    ("command", "files", "excused"),
    [
        ("sh a.sh", {"a.sh": "echo 'style (advisory)'\nlint\ncheck\n"}, FINDINGS),
        ("flake8 --exit-zero", {}, FINDINGS),
        ("rubocop --fail-level error", {}, FINDINGS),
        ("tox", {"tox.ini": "[testenv]\ncommands = flake8 --exit-zero\n"}, FINDINGS),
        ("sh a.sh", {"a.sh": CAREFUL}, CRASHES),
        ("./a.sh", {"a.sh": "#!/bin/sh -e\nif shop --bad 2>&1; then exit 1; fi\n"}, CRASHES),
        ("./a.sh", {"a.sh": "set -euo pipefail\n! shop --bad\ncheck | tee log\n"}, CRASHES),
        ("sh a.sh", {"a.sh": "set -e\necho bad | shop && exit 1\nshop | diff - a\n"}, CRASHES),
        ("make", {"Makefile": "all: a | b\n\t! shop --bad\n\tcheck && echo done\n"}, CRASHES),
        ("npm test", {"package.json": json.dumps({"scripts": {"test": "load || build"}})}, CRASHES),
        ("ruff check --exit-zero", {}, NOTHING),
        ("load || build", {}, NOTHING),
        ("make", {"Makefile": "all:\n\t-lint\n"}, NOTHING),
        ("sh a.sh; true", {"a.sh": CAREFUL}, NOTHING),
        ("sh a.sh", {"a.sh": "set -e\nlint || true\nif ! check; then echo no; fi\n"}, NOTHING),
        ("sh a.sh", {"a.sh": f"# {CAREFUL}check\n"}, NOTHING),
        ("sh a.sh", {"a.sh": f"{CAREFUL}check | tee log\n"}, NOTHING),
        ("sh a.sh", {"a.sh": f"{CAREFUL}check &\nwait\n"}, NOTHING),
        ("sh a.sh", {"a.sh": f"{CAREFUL}set +e\ncheck\n"}, NOTHING),
        ("sh a.sh", {"a.sh": "set -e\nall() { lint; check; }\nif all; then :; fi\n"}, NOTHING),
        ("sh a.sh", {"a.sh": f"{CAREFUL}make\n", "Makefile": "all:\n\tlint; check\n"}, NOTHING),
        ("sh a.sh", {"a.sh": f"{CAREFUL}sh b.sh\n", "b.sh": "lint\ncheck\n"}, NOTHING),
        ("sh a.sh", {"a.sh": f'{CAREFUL}sh "$HERE/b.sh"\n'}, NOTHING),
        ("npm test", {"package.json": "[]"}, NOTHING),
    ],
)
def test_only_a_careful_script_is_taken_at_its_word(tmp_path, command, files, excused):
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert excused_by(command, tmp_path) is excused


@pytest.mark.parametrize(
    ("script", "green"),
    [
        ("echo advisory\nflake8 || true\n", True),
        ("set -e\nflake8 || true\n", False),
        ("set -e\necho 'assert 0' > shop.py\n! python shop.py\n", True),
        (f"echo advisory\ncat '{FOLDER}/pytest-q.txt' || true\n", False),
    ],
)
def test_it_may_let_findings_pass_but_never_failed_tests(make_project, script, green):
    project = make_project({"check.sh": script})
    project.program("flake8", f"cat '{FOLDER}/flake8-default.txt'; exit 1")
    assert project.json("gate", "--gate", "sh check.sh")["green"] == green


def test_the_agent_cannot_add_an_excuse(make_project):
    project = make_project({"Makefile": "check:\n\t-flake8\n"})
    project.program("flake8", f"cat '{FOLDER}/flake8-default.txt'; exit 1")
    excuse = "printf 'note:\\n\\techo advisory\\n' >> Makefile"
    result = project.run("--gate", "make check", "--allow", "Makefile", rounds=[excuse])
    assert result["outcome"] == "stalled"
