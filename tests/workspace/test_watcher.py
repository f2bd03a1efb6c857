"""The watcher against a plain walk, over seeded random changes."""

import os
import random
import shutil
import time
from contextlib import suppress

from orchestrator.workspace.watcher import Watcher


def walk(root):
    paths = [path for path in root.rglob("*") if path.is_symlink() or path.is_file()]
    return {str(path.relative_to(root)): path.lstat().st_ctime_ns for path in paths}


def test_a_look_reports_every_change(tmp_path):
    chance, root = random.Random(3), tmp_path / "root"
    root.mkdir()

    def place():
        return root.joinpath(*chance.choices("abc", k=chance.randint(1, 3)))

    changes = [
        *[lambda: place().write_text("x")] * 4,
        *[lambda: place().mkdir(parents=True)] * 2,
        lambda: place().unlink(),
        lambda: shutil.rmtree(place()),
        lambda: place().rename(place()),
        lambda: place().rename(tmp_path / "away"),
        lambda: (tmp_path / "away").rename(place()),
        lambda: os.symlink("/nonexistent/target", place()),
    ]
    watcher, before, seen = Watcher(root), {}, 0
    for _ in range(150):
        time.sleep(0.011)
        for change in chance.choices(changes, k=chance.randint(1, 12)):
            with suppress(OSError):
                change()
        found, after = watcher.look(), walk(root)
        assert sorted(found.added) == sorted(after.keys() - before.keys())
        assert sorted(found.removed) == sorted(before.keys() - after.keys())
        assert all(
            one in found.changed for one, _ in after.items() - before.items() if one in before
        )
        assert not watcher.missed_something()
        before, seen = after, seen + len(found.changed)
    assert seen > 30


def test_a_new_hard_link_is_seen_under_both_names(tmp_path):
    (tmp_path / "built").touch()
    watcher = Watcher(tmp_path)
    time.sleep(0.011)
    (tmp_path / "link").hardlink_to(tmp_path / "built")
    found = watcher.look()
    assert (found.added, found.changed) == (["link"], ["built"])
