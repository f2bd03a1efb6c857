import pytest

from tests.support.hosting import Hosting


@pytest.mark.parametrize(
    ("name", "branch"),
    [("origin", "main"), ("@{u}", "main"), ("origin/new/one", "new/one")],
)
def test_the_newest_remote_commit_is_repaired_and_the_checkout_is_left_alone(counter, name, branch):
    newest = Hosting(counter).colleague_pushes(branch, {"bugs": "7\n"}, onto="main")
    counter.write({"bugs": "0\n", "draft.txt": "mine"})
    before = counter.state(), counter.git("for-each-ref", "refs/remotes")
    result = counter.run("--start-from", name, rounds=["test -e draft.txt || echo 0 > bugs"])
    assert (result["outcome"], result["base"], result["failing_at_start"]) == ("green", newest, 7)
    assert counter.changed(result) == ["bugs"]
    assert (counter.state(), counter.git("for-each-ref", "refs/remotes")) == before
    assert not (counter.root / ".git/FETCH_HEAD").exists()


@pytest.mark.parametrize("place", ["--no-in-place", "--in-place"])
def test_a_local_commit(counter, place):
    counter.git("tag", "-am", "Release", "v1")
    counter.commit({"bugs": "0\n", "later.txt": "later"})
    before = counter.state()
    result = counter.run("--start-from", "v1", place, rounds=["echo 0 > bugs"])
    assert (result["outcome"], result["base"]) == ("green", counter.git("rev-parse", "v1^{}"))
    assert counter.state() == before


@pytest.mark.parametrize("name", ["origin/nothing", "--all", "none@{u}"])
def test_a_start_that_does_not_exist(counter, name):
    Hosting(counter)
    result = counter.run(f"--start-from={name}", rounds=["true"])
    assert (result["exit_code"], result["agent_calls"]) == (64, 0)
    assert name in result["reason"]
