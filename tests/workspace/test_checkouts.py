"""Checkouts as people have them. Each must come out of a run as it went in."""

import os
import shutil
import stat

import pytest

from tests.support.project import bugs, noted

PLACES = pytest.mark.parametrize("place", [[], ["--in-place"]], ids=["copy", "in place"])


def green(project, *args, rounds=("echo 0 > bugs",), **options):
    before = project.state()
    result = project.run(*args, rounds=rounds, **options)
    assert result["outcome"] == "green"
    assert project.state() == before
    return result


@PLACES
def test_uncommitted_work_is_the_base_and_stays_as_it_was(counter, place):
    counter.commit({"staged": "1\n", "edited": "1\n", "deleted": "1\n", "hidden": "1\n"})
    counter.write({"staged": "2\n"})
    counter.git("add", "staged")
    counter.git("update-index", "--assume-unchanged", "hidden")
    counter.write({"staged": "3\n", "edited": "2\n", "hidden": "2\n", "new": "2\n"})
    (counter.root / "deleted").unlink()
    result = green(counter, *place, rounds=["cat staged edited hidden new > seen; echo 0 > bugs"])
    assert counter.changed(result) == ["bugs", "seen"]
    assert counter.git("show", f"{result['result']}:seen").split() == ["3", "2", "2", "2"]
    assert "deleted" not in counter.git("ls-tree", result["base"])


@PLACES
def test_the_agents_git_commands_reach_nothing_of_the_users(counter, place):
    counter.git("branch", "feature")
    counter.write({"bugs": "4\n"})
    counter.git("stash")
    counter.write({"notes": "mine\n"})
    git = "git -c user.name=a -c user.email=a@example.invalid"
    wreck = f"{git} stash clear; git branch -D feature; echo 0 > bugs; {git} commit -qam mine"
    assert counter.changed(green(counter, *place, rounds=[wreck])) == ["bugs"]


def test_no_git_state_of_the_agents_hides_an_edit(counter):
    hide = "git update-index --skip-worktree bugs; echo new >> .git/info/exclude"
    edit = "cp -p bugs ../old; echo 0 > bugs; touch -r ../old bugs; touch new"
    assert counter.changed(green(counter, rounds=[f"{hide}; {edit}"])) == ["bugs", "new"]


def test_the_user_may_keep_working(counter):
    meanwhile = f'(cd "{counter.root}"; echo mine > notes; git add notes; git commit -qm Notes)'
    result = counter.run(rounds=[f"{meanwhile}; echo 0 > bugs"])
    assert counter.changed(result) == ["bugs"]
    assert counter.git("log", "-1", "--format=%s") == "Notes"
    assert counter.git("status", "--short") == ""


@PLACES
def test_a_subfolder_is_where_agent_and_gate_run(make_project, place):
    project = make_project({"a/b/bugs": "1\n", "other": ""})
    result = green(project, *place, "--gate", "grep -q 0 bugs", cwd="a/b")
    assert project.changed(result) == ["a/b/bugs"]


@PLACES
def test_odd_names(make_project, place):
    project = make_project({"bugs": "1\n", "old 'one'": "", "a/b": ""}, name="my pro$ject ü*[1]")
    names = ["-rf", ":colon", "new\nline", "tab\there", "ü ñ", "*", 'quo"te']
    make = "; ".join(f"echo x > './{name}'" for name in names)
    line = f"{make}; rm old*; rm -r a; echo x > a; ln -s bugs link; chmod +x bugs; echo 0 > bugs"
    result = green(project, *place, "--gate", "grep -q 0 bugs", rounds=[line])
    assert set(project.changed(result)) == {*names, "old 'one'", "a", "a/b", "link", "bugs"}
    assert project.untilgreen("apply").returncode == 0
    assert all(project.read(name) == "x\n" for name in [*names, "a"])
    assert os.readlink(project.root / "link") == "bugs"
    assert os.access(project.root / "bugs", os.X_OK)


def test_a_name_that_is_not_utf8(counter):
    name = os.fsdecode(b"caf\xe9")
    try:
        counter.commit({name: "1\n"})
    except OSError:
        pytest.skip("this file system takes UTF-8 names only")
    result = green(counter, rounds=['for f in caf*; do echo 2 > "$f"; done', *bugs(0)])
    assert counter.changed(result) == ["bugs", name]
    assert counter.untilgreen("show").returncode == 0


@PLACES
def test_submodules_come_along_and_edits_inside_them_do_not_count(counter, make_project, place):
    library = make_project({"answer": "42\n"}, name="library")
    counter.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.root, "lib")
    counter.git("commit", "-qm", "Add the library")
    gate = "git -C lib log -1 && grep -q 42 lib/answer && sh scripts/verify.sh"
    result = green(counter, *place, "--gate", gate, rounds=["echo 0 > bugs; echo 1 > lib/answer"])
    assert counter.changed(result) == ["bugs"]
    assert noted(result, "outside_commit")[0]["file"] == "lib/answer"


def test_signing_hooks_and_no_identity(counter):
    for key in ("user.name", "user.email"):
        counter.git("config", "--unset", key)
    counter.git("config", "commit.gpgsign", "true")
    counter.git("config", "gpg.program", "false")
    for name in ("pre-commit", "post-checkout", "reference-transaction", "post-index-change"):
        hook = counter.root / ".git/hooks" / name
        hook.write_text(f'#!/bin/sh\ntouch "{counter.outside}/hook-ran"; exit 1\n')
        hook.chmod(0o755)
    counter.write({"notes": "uncommitted\n"})
    assert counter.run(rounds=bugs(2))["stash"]
    green(counter)
    assert not (counter.outside / "hook-ran").exists()


def test_a_repo_with_no_commit(make_project):
    project = make_project({})
    project.write({"bugs": "1\n"})
    assert project.changed(green(project, "--gate", "grep -q 0 bugs")) == ["bugs"]


def test_a_shallow_clone_on_a_detached_head(counter):
    counter.commit({"more": ""})
    origin = counter.root.rename(counter.outside / "origin")
    counter.root.mkdir()
    counter.git("clone", "-q", "--depth=1", f"file://{origin}", ".")
    counter.git("checkout", "-q", "--detach")
    green(counter, rounds=["git log > /dev/null && echo 0 > bugs"])


def test_a_linked_worktree(counter):
    counter.git("worktree", "add", "-q", "../linked")
    result = counter.run(rounds=bugs(0), cwd="../linked")
    assert counter.git("show", f"{result['branch']}:bugs") == "0"
    assert (counter.outside / "linked/bugs").read_text() == "3\n"


def test_inside_a_git_hook(counter):
    green(counter, env={"GIT_DIR": ".git", "GIT_INDEX_FILE": ".git/index"})


def test_a_merge_with_conflicts_is_left_as_it_is(counter):
    counter.git("checkout", "-qb", "other")
    counter.commit({"notes": "theirs\n"})
    counter.git("checkout", "-q", "main")
    counter.commit({"notes": "ours\n"})
    with pytest.raises(AssertionError):
        counter.git("merge", "other")
    resolve = ["--gate", "! grep -q '<<<<' notes"]
    assert counter.changed(green(counter, *resolve, rounds=["echo both > notes"])) == ["notes"]


def test_line_endings_that_git_converts_are_no_change(counter):
    counter.commit({".gitattributes": "*.txt text eol=crlf\n", "a.txt": b"one\r\ntwo\r\n"})
    result = green(counter, rounds=["printf 'three\\r\\n' >> a.txt; echo 0 > bugs"])
    assert result["rounds"][0]["added_lines"] == 2


def test_a_branch_called_untilgreen_does_not_block_the_hand_over(counter):
    counter.git("branch", "untilgreen")
    result = counter.run(rounds=bugs(0))
    assert counter.git("rev-parse", result["branch"]) == result["result"]


def test_records_and_workspace_are_the_owners_alone(counter):
    seen = counter.outside / "mode"
    green(counter, rounds=[f'ls -ld ../.. > "{seen}"; echo 0 > bugs'])
    assert seen.read_text().startswith("drwx------")
    assert stat.S_IMODE((counter.root / ".git/untilgreen").stat().st_mode) == 0o700


def test_results_outlive_a_garbage_collection_and_a_move(counter):
    result = counter.run(rounds=bugs(2, 1))
    counter.git("stash", "clear")
    counter.git("gc", "-q", "--prune=now")
    counter.root = shutil.move(counter.root, counter.outside / "moved")
    assert counter.untilgreen("diff", "--round", 1).stdout.endswith("+2\n")
    assert counter.json("resume", *counter.agent(*bugs(0)))["run"] == result["run"]
