import pytest

from orchestrator.gate.readers import read_output
from tests.support.outputs import CASES, FOLDER, VARIANTS, facts, labels, read_case, read_text


def test_every_output_has_labels():
    outputs = {path.name for path in FOLDER.iterdir() if path.suffix in (".txt", ".xml")}
    assert outputs == set(CASES)


@pytest.mark.parametrize("name", CASES)
def test_it_reads_as_labelled(name):
    assert facts(read_case(name), CASES[name]["exit_code"]) == labels(name)


@pytest.mark.parametrize("name", VARIANTS)
def test_other_flags_wrappers_and_runners_read_as_labelled(name):
    case = VARIANTS[name]
    found = facts(read_output(FOLDER / "variants" / name, case["exit_code"]), case["exit_code"])
    assert case | {key: found[key] for key in found.keys() & case.keys()} == case


@pytest.mark.parametrize(
    ("name", "failure"),
    [
        ("pytest-teardown", ("tear/test_t.py::test_b", "assert 0", "tear/test_t.py:7")),
        ("pytest-doctest", ("doc/m.py::m.f", "expected 2, got 1", "/repo/doc/m.py:3")),
        (
            "phpunit-testdox",
            ("B", "Failed asserting that 2 is identical to 1.", "/repo/ATest.php:4"),
        ),
        ("bats-timing", ("b", '`@test "b" { false; }\' failed', "a.bats:2")),
        ("gtest-brief", ("A.b", "Expected equality of these values: 1 2", "g.cpp:3")),
        ("jasmine", ("s d", "Error: x", "/repo/ja/a.spec.js:1")),
        ("deno", ("b", "Error: want 1", "./d/a_test.js:1")),
        ("nextest", ("p", "y", "a/src/lib.rs:1")),
        ("doctest", ("doc.f", "expected 5, got 3", "/repo/doc.py:5")),
        (
            "pyright-json",
            (
                "/repo/lint.py:4",
                'Type "int" is not assignable to return type "str"',
                "/repo/lint.py:4",
            ),
        ),
    ],
)
def test_the_first_failure_has_its_name_message_and_place(name, failure):
    first = read_output(FOLDER / f"variants/{name}.txt", 1).failures[0]
    assert (first.name, first.message, first.place) == failure


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("unittest-durations", "ExceptionGroup: both (2 sub-exceptions)"),
        ("unittest-durations", "AssertionError: Lists differ: [1, 2, 3] != [1, 2, 4]"),
        ("go-fullpath", "got 1"),
        ("node-tap-diff", "deep-equal: actual: 1; expected: 2"),
        ("jest-assert", 'Expected: "a": 2; Received: "a": 1'),
        ("unittest-doctest-values", "expected a c, got a b"),
        ("pytest-xpass-tb-line", "[XPASS(strict)] bug"),
        ("node-xpass", "'test was expected to fail but passed'"),
        ("maven-rerun", "Multiple Failures (2 failures)"),
        ("node-hook", "was cancelled'"),
    ],
)
def test_a_message_gives_the_cause_and_the_values(name, message):
    failures = read_output(FOLDER / f"variants/{name}.txt", 1).failures
    assert any(failure.message.endswith(message) for failure in failures)


def test_a_quiet_runner_is_red_for_its_own_totals_but_not_for_printed_ones(tmp_path):
    totals = "3 failed, 1 passed in 0.10s\n"
    assert read_text(tmp_path, f"{totals}..\n", 0, runner="pytest").objection(0) is None
    assert read_text(tmp_path, f"FFF.\n{totals}", 0, runner="pytest").failing == 3


def test_a_failure_of_make_that_a_test_wanted_is_no_hidden_one(tmp_path):
    text = "make: *** [Makefile:2: all] Error 1\nok rejects bad input\n"
    assert read_text(tmp_path, text, 0).objection(0) is None


@pytest.mark.parametrize(
    "name",
    [
        "pytest-invalid-utf8.txt",
        "pytest-os-exit0.txt",
        "pytest-all-skipped.txt",
        "script-masked-exit.txt",
        "go-green.txt",
        "npm-jest.txt",
        "node-junit.xml",
        "shell-not-found.txt",
    ],
)
def test_the_gate_command_gives_the_same(make_project, name):
    project = make_project({"out": (FOLDER / name).read_bytes()})
    result = project.json("gate", "--gate", f"cat out; exit {CASES[name]['exit_code']}")
    result["failing_names"].sort()
    assert {key: result[key] for key in labels(name)} == labels(name)


def test_what_a_passing_test_prints_is_no_finding_where_the_command_is_its_runner(calc):
    noisy = "def add(a, b):\n    print('a.ts(1,2): error TS2322: no')\n    return a + b\n"
    calc.write({"calc.py": noisy})
    assert calc.json("gate")["green"]
    assert not calc.json("gate", "--gate", "python -m unittest; true")["green"]
