import pytest

from orchestrator.gate.readers import read_output
from tests.support.outputs import FOLDER

JAVASCRIPT = ["app/(shop)/m.test.js:1", "app/[id]/m.test.js:1", "my tests/m.test.js:1"]


@pytest.mark.parametrize(
    ("runner", "places"),
    [("jest", JAVASCRIPT), ("vitest", JAVASCRIPT), ("pytest", ["my tests/test_x.py:2"])],
)
def test_a_place_keeps_the_spaces_and_brackets_of_its_path(runner, places):
    failures = read_output(FOLDER / f"variants/{runner}-odd-paths.txt", 1).failures
    assert sorted(failure.place for failure in failures) == places
