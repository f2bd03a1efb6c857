import pytest

from orchestrator.gate.feedback import describe
from orchestrator.gate.verdict import StageResult, Verdict
from tests.support.outputs import CASES, read_case, read_text


def verdict_of(reading, exit_code=1):
    objection = reading.objection(exit_code)
    return Verdict((StageResult("unit", "make test", exit_code, 1, reading, objection),))


@pytest.fixture
def told(tmp_path):
    def tell(output, before=None, limit=6000):
        earlier = before and verdict_of(read_text(tmp_path, before))
        return describe(verdict_of(read_text(tmp_path, output)), earlier, limit)

    return tell


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("pytest-qq.txt", ["test_remove at tests/test_cart.py:10: assert 26 == 27"]),
        ("unittest-mixed.txt", ["test_bank.py:15: ValueError: invalid literal"]),
        ("jest-mixed.txt", ["cart.test.js:6", "Expected: 29; Received: 26"]),
        ("vitest-mixed.txt", ["date.test.js:7", "expected 14 to be 15"]),
        ("node-tap.txt", ["q.test.js:7", "expected: 25; actual: 23"]),
        ("go-json.txt", ["store_test.go:13: Put() = 22, want 23"]),
        ("cargo-first-binary.txt", ["src/lib.rs:17", "left: 9; right: 10", "stopped early"]),
        ("maven-mixed.txt", ["QueueTest.java:9: expected:<32> but was:<33>"]),
        ("rspec-mixed.txt", ["order_spec.rb:6: expected: 10; got: 9"]),
        ("pytest-conftest-error.txt", ["Repair that first", "conftest.py:1: ModuleNotFoundError"]),
    ],
)
def test_it_says_where_and_with_which_values(name, words):
    text = describe(verdict_of(read_case(name)), None, 6000)
    assert [word for word in words if word not in text] == [], text


def test_every_failure_of_every_real_output_is_named_within_the_limit():
    for name, case in CASES.items():
        verdict = verdict_of(read_case(name), case["exit_code"])
        text = describe(verdict, None, 6000)
        assert all(failing in text for failing in case["failing_names"]), name
        for limit in (0, 10, 300, 1000):
            assert len(describe(verdict, None, limit).encode()) <= limit, name


def test_like_failures_are_grouped_so_that_an_odd_one_is_seen(told):
    many = "".join(f"FAIL row_{n}: expected {n}, got 0\n" for n in range(5000))
    text = told(f"{many}FAIL login: no such table\n")
    assert "5000 alike" in text and "and 4988 more" in text
    assert "row_3: expected 3, got 0" in text and "login: no such table" in text


def test_newly_broken_tests_come_first(told):
    text = told("FAIL old: wrong\nFAIL fresh: lost\n", before="FAIL old: wrong\nok fresh\n")
    assert text.index("Newly broken") < text.index("fresh") < text.index("Still failing")
    assert text.index("Still failing") < text.index("old: wrong")


def test_a_diagnostic_that_only_moved_is_not_new(told):
    finding = "a.py:{}:1: F401 `os` imported but unused\n"
    assert "Newly" not in told(finding.format(9), before=finding.format(1))


def test_nothing_is_new_after_a_run_that_stopped_early(told):
    text = told("1..2\nnot ok 1 a\nnot ok 2 b\n", before="1..2\nnot ok 1 a\nBail out!\n")
    assert "Newly" not in text


def test_those_left_out_are_counted(told):
    text = told("".join(f"FAIL case_{n}: {'x' * n}\n" for n in range(1, 101)), limit=1000)
    assert f"{100 - text.count('- case_')} more are not listed" in text


def test_the_end_of_the_output_is_given_only_when_nothing_else_explains(told):
    assert "the disk is full" in told("starting\n" * 9000 + "the disk is full\n")
    assert "tidying up" not in told("FAIL a: expected 1, got 2\ntidying up\n")


def test_a_missed_coverage_threshold_is_shown():
    text = describe(verdict_of(read_case("pytest-cov-threshold.txt")), None, 6000)
    assert "not reached" in text


def test_the_gate_command_names_no_log_since_it_keeps_none(make_project):
    done = make_project({"a": ""}).untilgreen("gate", "--gate", "echo no; false")
    assert "is red" in done.stdout and "Its output" not in done.stdout
