import json

import pytest

from tests.support.comparing import FIX, agents, calls, lines_of

GATE = 'for one in tests/*.sh; do sh "$one" || exit 1; done'


def test_tasks_from_history_are_the_newest_red_ones_and_hide_their_fix(make_project):
    project = make_project({"tests/base.sh": "true\n", "untilgreen.toml": "no_such_key = 1\n"})

    def fix(name):
        project.commit({name: f"FIX-{name}\n", f"tests/{name}.sh": f"test -s {name}\n"}, name)

    for name in ("oldest", "older", "newer"):
        fix(name)
    project.commit({"tidy": "x\n", "tests/tidy.sh": "true\n"}, "was never red")
    project.commit({"half": "x\n", "tests/half.sh": "false\n"}, "was never green")
    project.git("tag", "v1")
    today = {"untilgreen.toml": "gate = 'sh verify.sh'\nmax_rounds = 1\n", "verify.sh": GATE}
    project.commit(today | {".gitignore": "env/\n", "env/tool": "ignored\n"})
    project.write({"untracked": "FIX-untracked\n"})
    seen = project.outside / "seen-$$"
    look = f"{{ git cat-file --batch-all-objects --batch; grep -r . * ; }} > {seen}"
    agents(project, peek=f"{look}; git status -s > {seen}.status; echo x > newer")
    done = project.untilgreen("compare", "--json", "--from-history", 2, "--trials", 1)
    result = json.loads(done.stdout)
    assert [task["name"].split()[1] for task in result["tasks"]] == ["newer", "older"]
    assert [row["green"] for row in result["results"]] == [True, False]
    assert done.stderr.count("Skipped") == 2
    assert "at least 6 tasks" not in result["conclusion"]
    views = [path.read_bytes() for path in project.outside.glob("seen-*") if not path.suffix]
    assert sorted(b"FIX-older" in view for view in views) == [False, True]
    for view in views:
        assert b"FIX-oldest" in view and b"env/tool" in view
        assert b"FIX-newer" not in view and b"FIX-untracked" not in view
    assert not any(map(lines_of, project.outside.glob("seen-*.status")))


def test_a_history_without_a_fix_is_refused(shop):
    done = shop.untilgreen("compare", "--from-history", 3, "--agent-cmd", FIX)
    assert done.returncode == 64
    assert "0 commits" in done.stderr


def test_a_tasks_file_names_repos_commits_gates_and_set_up(shop, make_project):
    other = make_project({"app/bugs": "1\n"}, "other")
    red = other.git("rev-parse", "HEAD")
    other.commit({"app/bugs": "0\n", "bugs": "1\n"})
    text = f"""\
[[task]]
repo = "shop"

[[task]]
name = "older"
repo = "other/app"
commit = "{red}"
setup = "touch ../../ready"
gate = "test -e ../../ready && grep -qx 0 bugs"

[[task]]
name = "cloned"
repo = "file://{other.root}"
gate = "grep -qx 0 bugs"

[[task]]
name = "green"
repo = "other/app"
gate = "grep -qx 0 bugs"
"""
    (shop.outside / "tasks.toml").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    agents(shop, good=FIX)
    result = shop.json("compare", "--tasks", "tasks.toml", "--trials", 1, cwd="..")
    outcomes = {row["task"]: row["outcome"] for row in result["results"]}
    assert outcomes == {"shop-1": "green", "older": "green", "cloned": "green"}
    assert result["notes"][0].startswith("Left out green")
    assert result["test"] == "paired_permutation"


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "lists no task"),
        (b"repo = '.'", "outside any task"),
        (b"[[task]]\ncomit = 'HEAD'", "Did you mean `commit`"),
        (b"[[task]]\ncommit = 1234567", "Put it in quotes"),
        (b"[[task]]\n[[task]]\ncommit = 'v9'", "Task 2 in tasks.toml"),
        (b"[[task]]\nrepo = 'nowhere'", "no folder"),
        (b"[[task]]\nname = 'a'\n[[task]]\nname = 'a'", "also named `a`"),
        ("[[task]]".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_bad_tasks_file_is_explained(shop, content, words):
    shop.write({"tasks.toml": content})
    agents(shop, good=FIX)
    done = shop.untilgreen("compare", "--tasks", "tasks.toml")
    assert (done.returncode, calls(shop)) == (64, [])
    assert words in done.stderr
