"""What an earlier release stored must open, whole. Never regenerate these files; add a folder."""

import json
import shutil
from pathlib import Path

import pytest

STORED = sorted((Path(__file__).parents[1] / "data/stored").iterdir())


def holds(now, then):
    """Later releases may add fields."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then, strict=True))
    return now == (pytest.approx(then) if isinstance(then, float) else then)


@pytest.mark.parametrize("folder", STORED, ids=lambda folder: folder.name)
def test_a_stored_run_and_comparison_give_the_results_that_they_gave(counter, folder):
    shutil.copytree(folder, counter.root / ".git/untilgreen")
    for name, command in (("run", ["show"]), ("compare", ["compare", "--show"])):
        then = json.loads((folder / f"{name}-result.json").read_text())
        then.pop("folder", None)
        assert holds(counter.json(*command), then)
