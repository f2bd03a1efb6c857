import json

import pytest

from tests.support.hosting import Hosting

FIX = "echo 0 > bugs"
SECRET = {"DEPLOY_TOKEN": "tok-4f9a8b7c6d5e"}


@pytest.fixture
def host(counter):
    return Hosting(counter)


def notes(result):
    return " ".join(finding["reason"] for finding in result["findings"])


def assert_kept_but_not_published(project, result):
    assert (result["outcome"], result["pull_request"]) == ("green", None)
    assert project.git("rev-parse", result["branch"]) == result["result"]
    assert project.git("show", f"{result['result']}:bugs") == "0"
    assert result["branch"] in result["next_step"]


def test_one_branch_and_pull_request_for_each_task(counter, host):
    first = counter.run("--pr", rounds=[FIX])
    [pull] = host.pulls
    assert host.branches == {pull["head"]: first["result"]}
    assert (pull["base"], first["pull_request"]) == ("main", pull["url"])
    assert counter.git("rev-parse", first["branch"]) == first["result"]
    assert "FAIL check_3" in pull["body"]
    assert "3 → 0" in pull["body"]

    newest = host.colleague_pushes("main", {"bugs": "2\n"})
    second = counter.run("--pr", rounds=[FIX])
    [pull] = host.pulls
    assert second["base"] == newest
    assert host.branches == {pull["head"]: second["result"]}
    assert second["run"] in pull["body"]

    counter.run("--pr", "--", "--Tell @everyone, fixes #1 `$(id)`", rounds=[FIX])
    assert len(host.pulls) == len(host.branches) == 2


def test_private_work_stays_private(counter, host):
    pushed = counter.git("rev-parse", "HEAD")
    counter.commit({"plan.txt": "private plan", ".gitignore": "diary.txt\n"})
    counter.git("tag", "-am", "private", "private-tag", pushed)
    counter.git("config", "push.followTags", "true")
    counter.write({"draft.txt": "private draft", "diary.txt": "private diary", "bugs": "5\n"})
    before = counter.state()
    result = counter.run("--pr", rounds=[f"test ! -e plan.txt && test ! -e draft.txt && {FIX}"])
    assert (result["base"], result["failing_at_start"]) == (pushed, 3)
    assert "1 commit" in notes(result)
    assert "draft.txt" in notes(result)
    assert counter.changed(result) == ["bugs"]
    assert "private" not in host.git("log", "--all", "-p", "--decorate")
    assert "draft.txt" not in host.pulls[0]["body"]
    assert counter.state() == before


@pytest.mark.parametrize("options", [(), ("--amend", "--no-edit")], ids=["added", "amended"])
def test_a_persons_commit_is_never_overwritten(counter, host, options):
    counter.run("--pr", rounds=[FIX])
    [branch] = host.branches
    theirs = host.colleague_pushes(branch, {"review.txt": "mine"}, *options)
    result = counter.run("--pr", rounds=[FIX])
    assert host.branches == {branch: theirs}
    assert "did not make" in notes(result)
    assert_kept_but_not_published(counter, result)

    host.git("update-ref", "refs/heads/main", theirs)  # merged, so it is safe on main
    host.colleague_pushes("main", {"bugs": "1\n"})
    assert counter.run("--pr", rounds=[FIX])["result"] == host.branches[branch]


def test_a_fresh_clone_knows_the_earlier_commit_as_its_own(counter, host):
    counter.run("--pr", rounds=[FIX])
    counter.git("clone", "-q", "--depth=1", f"file://{host.bare}", counter.outside / "fresh")
    result = counter.run("--pr", rounds=[f"{FIX}; echo more > more"], cwd="../fresh")
    assert list(host.branches.values()) == [result["result"]]


@pytest.mark.parametrize("fault", ["refused", "offline", "gh"])
def test_a_failure_loses_nothing_and_can_be_retried(counter, host, fault):
    hook = host.bare / "hooks/pre-receive"
    if fault == "refused":
        hook.write_text("#!/bin/sh\necho not today >&2; exit 1")
        hook.chmod(0o755)
    elif fault == "offline":
        counter.git("remote", "set-url", "origin", counter.outside / "gone")
    else:
        counter.program("gh", "echo '<html>not today'")
    result = counter.run("--pr", rounds=[FIX])
    assert_kept_but_not_published(counter, result)
    assert ("gone" if fault == "offline" else "not today") in notes(result)

    hook.unlink(missing_ok=True)
    counter.git("remote", "set-url", "origin", host.bare)
    host.mend_gh()
    again = counter.json("resume", "--pr")
    assert (again["pull_request"], again["agent_calls"]) == (host.pulls[0]["url"], 1)
    assert "no pull request" not in notes(again)


@pytest.mark.parametrize(
    "leak",
    [
        'echo "key = $DEPLOY_TOKEN" > conf',
        'printf "\\0\\1%s" "$DEPLOY_TOKEN" > blob',
        'touch "$DEPLOY_TOKEN"',
        "cut -d= -f2 .env > conf",
    ],
)
def test_a_diff_with_a_secret_is_never_pushed(counter, host, leak):
    counter.write({".env": "DB_PASSWORD=hunter2-hunter2\n"})
    result = counter.run("--pr", rounds=[f"{FIX}; {leak}"], env=SECRET)
    assert_kept_but_not_published(counter, result)
    assert "secret" in notes(result)
    counter.json("resume", "--pr")  # in a shell that lacks the variable
    assert host.branches == {}


def test_secrets_in_the_evidence_are_masked(counter, host):
    gate = ("--gate", 'echo "using $DEPLOY_TOKEN"; sh scripts/verify.sh')
    counter.run("--pr", *gate, f"Use {SECRET['DEPLOY_TOKEN']}", rounds=[FIX], env=SECRET)
    assert "using [secret: DEPLOY_TOKEN]" in host.pulls[0]["body"]
    assert "4f9a8b" not in json.dumps(host.pulls) + host.git("log", "--all", "-p")


def test_a_run_that_began_with_private_work_is_not_published_later(counter, host):
    counter.write({"draft.txt": "private"})
    counter.run(rounds=[FIX])
    assert "not on origin/main" in notes(counter.json("resume", "--pr"))
    assert host.branches == {}


def test_work_that_is_not_green_is_not_pushed(counter, host):
    assert counter.run("--pr", "--max-rounds=1", rounds=["echo 1 > bugs"])["stash"]
    assert (host.branches, host.pulls) == ({}, [])


def test_a_forks_branch_of_the_same_name_is_not_edited(counter, host):
    counter.run("--pr", rounds=[FIX])
    host.state.write_text(json.dumps([host.pulls[0] | {"isCrossRepository": True, "body": "x"}]))
    counter.run("--pr", rounds=[FIX])
    assert [pull["body"] == "x" for pull in host.pulls] == [True, False]


def test_what_would_fail_is_refused_before_an_agent_is_paid(counter, host):
    def refusal(*args):
        result = counter.run("--pr", *args, rounds=[FIX])
        assert (result["exit_code"], result["agent_calls"]) == (64, 0)
        return result["reason"]

    counter.commit({"plan.txt": "private"})
    assert "would publish" in refusal("--start-from", "main~0")
    counter.git("switch", "-qc", "new")
    assert "never pushed" in refusal()
    (counter.bin / "gh").unlink()
    assert "`gh`" in refusal()
