import random

import pytest

from adapters.allowed_commands import allowed_commands
from tests.support.agent_calls import request_in


@pytest.fixture
def rules(tmp_path):
    def rules(*gate, extra=()):
        request = request_in(tmp_path, gate_commands=gate, extra_commands=extra)
        return [rule.text + " *" * rule.takes_arguments for rule in allowed_commands(request)]

    return rules


@pytest.mark.parametrize(
    ("gate", "expected"),
    [
        ("pytest -q tests", ["pytest *"]),
        (".venv/bin/python -B -m pytest -x", [".venv/bin/python -B -m pytest *"]),
        ("uv run --frozen pytest -q", ["uv run --frozen pytest *"]),
        ("uv run --with pytest python check.py", ["uv run --with pytest python check.py *"]),
        ("uv run --with pytest pytest -q", ["uv run --with pytest pytest *"]),
        ("sh scripts/verify.sh", ["sh scripts/verify.sh *"]),
        ("go test ./... && go vet ./...", ["go test *", "go vet *"]),
        ("npm test --silent; npm run lint", ["npm test *", "npm run lint *"]),
        ("ruff check . &&\\\n mypy src || exit 1", ["ruff check *", "mypy *"]),
        ("A='x y' B=2 pytest -q", ["A='x y' B=2 pytest *", "pytest *"]),
        ("env CONFIG=etc/pytest ./check", ["env CONFIG=etc/pytest ./check *"]),
        ("(cd web && npx vitest run) > log 2>&1 # ; rm x", ["npx vitest *"]),
        ("if [ -f a ]; then pytest -k 'a; b'; fi", ["[ -f a ] *", "pytest *"]),
        ("bash -ec 'pytest -q'", ["bash -ec 'pytest -q' *", "pytest *"]),
        ("rm -rf build && make", ["rm -rf build", "make *"]),
        ("python -m pip install pytest", ["python -m pip install pytest"]),
        ("git diff --exit-code", ["git diff --exit-code"]),
        ("cat check.sh | sh -e", ["cat check.sh", "sh -e"]),
        ("uv run python3.12 < check.py", ["uv run python3.12"]),
    ],
)
def test_the_rules_of_a_gate(rules, gate, expected):
    assert rules(gate) == expected


def test_the_users_commands_are_prefixes_as_given(rules):
    extra = ["git diff", "npm run *", "cargo:*", "pytest"]
    assert rules("pytest -q", extra=extra) == ["pytest *", "git diff *", "npm run *", "cargo *"]


def test_no_gate_opens_an_interpreter(rules):
    rng = random.Random(2)
    words = [
        "python",
        "sh",
        "uv",
        "run",
        "-m",
        "-c",
        "pytest",
        "A=1",
        "&&",
        "|",
        "'",
        "x",
        ">",
        "(",
    ]
    gates = [" ".join(rng.choices(words, k=rng.randint(1, 7))) for _ in range(3000)]
    opened = {"python *", "python -m *", "python -c *", "sh *", "sh -c *", "uv *", "uv run *", " *"}
    assert not opened & set(rules(*gates))
