"""Real outputs, put together as a script without `set -e` would print them."""

import pytest

from tests.support.outputs import CASES, FOLDER, VARIANTS, read_text

OUTPUTS = {name: (FOLDER / name, case) for name, case in CASES.items()} | {
    name: (FOLDER / "variants" / name, case) for name, case in VARIANTS.items()
}
GREEN = [(FOLDER / f"{name}-green.txt").read_bytes() for name in ("pytest", "jest", "go")]
# Beside a runner's own report, a printed one is taken for test data.
REPORTS = ("json", "junit.", "junit-todo", "xunit")
TOO_LITTLE_TO_TELL = ("pytest-q-exit.txt", "unittest-exit.txt", "mocha-top-exit.txt")
INDENTED = "script-indented.txt"  # beside a report at the margin, it is something that tests print
CRASH = 'Traceback (most recent call last):\n  File "check.py", line 2, in <module>\n    main()\n'


def is_green(folder, *steps):
    return read_text(folder, b"\n== unit tests\n".join(steps), 0).objection(0) is None


def test_no_failure_is_hidden_by_exit_0_or_by_a_runner_that_passes(tmp_path):
    hidden = []
    for number, (name, (path, case)) in enumerate(OUTPUTS.items()):
        red, green = path.read_bytes(), GREEN[number % len(GREEN)]
        if case["green"]:
            continue
        scripts = [[red]]
        weak = name in (*TOO_LITTLE_TO_TELL, INDENTED) or any(word in name for word in REPORTS)
        if not (weak or read_text(tmp_path, red, 0).found_no_test):
            scripts += [[red + b"\nDone.\n"], [red, green], [green, red]]
        hidden += [name for steps in scripts if is_green(tmp_path, *steps)]
    assert not hidden


def test_passing_runs_stay_green_together_whatever_their_tests_print(tmp_path):
    passing = {name: path.read_bytes() for name, (path, case) in OUTPUTS.items() if case["green"]}
    assert not [
        name
        for name, text in passing.items()
        for other in GREEN
        if not (is_green(tmp_path, text, other) and is_green(tmp_path, other, text))
    ]


@pytest.mark.parametrize(
    ("text", "green"),
    [
        (f"{CRASH}KeyError: 'a'\nfinished\n", False),
        (f"{CRASH}AssertionError: add\nAll checks passed\n", False),
        (f"{CRASH}KeyError: 'a'\nok rejects a missing key\n", True),
        (f"{CRASH}KeyError: 'a'\nit failed as expected\n", True),
        (f"ERROR:root:no cache\n{CRASH}KeyError: 'a'\nfinished\n", True),
        ("./check.sh: line 2: pytset: command not found\nAll checks passed\n", False),
        ("./check.sh: line 2: tput: command not found\nok adds\n", True),
        ("1..1\nok 1 greets\nFAIL: output differs from golden.txt\n", False),
        ("bin/undo: line 4: syntax error: unexpected end of file\nchecked 2 scripts\n", False),
        ("5 tests completed, 2 failed\n", False),
        ("5 tests completed, 0 failed\n", True),
        ("4 tests saw 2 failed logins\n", True),
        ("..Done\n", False),
        ("python -m unittest\n..usage: shop\n", False),
        ("error: this is only a word\n", True),
        (f"== bad input must fail\n{CRASH}KeyError: 'a'\n", True),
        ("the code under test says: advisory\na.py:1:1: E501 line too long\n", False),
        ("style (advisory)\nok adds\nFAIL total: want 2\n", False),
    ],
)
def test_what_stands_around_a_crash_tells_whether_it_was_meant(tmp_path, text, green):
    assert is_green(tmp_path, text.encode()) == green


def test_a_runner_that_exits_before_its_first_word_is_cut_short(make_project):
    project = make_project({"test_a.py": "import os\nos._exit(0)\n"})
    for gate in ("python -m unittest", "python -m pytest -q"):
        result = project.json("gate", "--gate", gate)
        assert (result["green"], result["partial"]) == (False, True)
