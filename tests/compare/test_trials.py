import json
import re
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.comparing import FIX, agents, by_name, calls, lines_of, paid_agent


def test_a_clear_winner_is_named_and_the_repo_is_left_alone(shop):
    shop.write({"notes.txt": "uncommitted\n"})
    agents(shop, good=f"test -e notes.txt && {FIX}", bad="echo 2 > bugs")
    before = shop.state()
    result = shop.json("compare", "--trials", 4)
    good, bad = result["agents"]
    assert result["winner"] == "good"
    assert "this task only" in result["conclusion"]
    assert result["pairs"][0]["p_value"] == pytest.approx(2 / 70)
    assert (good["trials"], good["green"], good["rate"], bad["rate"]) == (4, 4, 1, 0)
    assert good["interval"] == pytest.approx([0.5101, 1], abs=1e-4)
    assert (good["mean_rounds"], good["mean_added_lines"], good["mean_cost_usd"]) == (1, 1, None)
    assert calls(shop) == ["good", "bad", "bad", "good"] * 2
    assert shop.state() == before
    assert shop.git("for-each-ref", "--format=%(refname)") == "refs/heads/main"
    assert not list((shop.home / ".cache/untilgreen").iterdir())

    folder = Path(result["folder"])
    assert all(not stat.S_IMODE(one.stat().st_mode) & 0o77 for one in (folder, *folder.iterdir()))
    shop.git("apply", folder / "1.patch")
    assert shop.read("bugs") == "0\n"

    (folder / "1.json").write_text('{"format": 2}')
    assert "A later untilgreen" in shop.untilgreen("compare", "--show").stderr


def test_an_outage_is_counted_apart_and_can_be_tried_again(shop):
    agents(shop, good=FIX, away=f"test -e {shop.outside}/back || exit 127; {FIX}")
    result = shop.json("compare", "--trials", 1, "--agent=good", "--agent=away", "--agent=claude")
    assert result["winner"] is None
    for name in ("away", "claude"):
        agent = by_name(result)[name]
        assert (agent["infrastructure_errors"], agent["rate"], agent["interval"]) == (1, None, None)
    (shop.outside / "back").touch()
    assert by_name(shop.json("compare", "--retry"))["away"]["rate"] == 1
    assert calls(shop) == ["good", "away", "away"]


def test_a_trial_whose_process_dies_is_counted_apart(shop):
    agents(shop, fragile=f"mkdir {shop.outside}/once && kill -9 $PPID; {FIX}")
    lost, next_one = shop.json("compare", "--trials", 2)["results"]
    assert (lost["outcome"], lost["valid"], next_one["outcome"]) == ("lost", False, "green")
    assert "resume" not in lost["reason"]


def test_the_version_is_recorded_and_no_valid_trial_is_an_error(shop):
    said = "Not logged in · Please run /login"
    event = json.dumps({"type": "result", "subtype": "success", "is_error": True, "result": said})
    shop.program("claude", f"[ $1 = --version ] && echo 9.9.9 && exit; echo '{event}'; exit 1")
    done = shop.untilgreen("compare", "--json", "--trials", 1, "--agent", "claude")
    (claude,) = json.loads(done.stdout)["agents"]
    assert done.returncode == 69
    assert (claude["versions"], claude["infrastructure_errors"]) == (["9.9.9"], 1)


def test_a_trial_sees_no_other_work_and_keeps_the_same_start(shop):
    shop.commit({".gitignore": "trees/\n"})
    shop.git("worktree", "add", "-q", "-b", "future", "trees/future")
    shop.write({"trees/future/bugs": "THE-FIX\n"})
    shop.git("-C", "trees/future", "commit", "-qam", "Fix")
    look = (
        "{ git cat-file --batch-all-objects --batch; git remote; find . -name alternates; "
        f"grep -r . trees; cat .git/config bugs; }} >> {shop.outside}/seen; "
        f"cat > {shop.outside}/prompt-$$; echo MEDDLED > {shop.root}/bugs; "
        "echo MY-WORK > bugs; git add -A; git -c user.name=A -c user.email=a@b.invalid stash; "
    )
    shop.json("compare", "--trials", 1, "--agent-cmd", look + FIX, "--agent-cmd", look)
    seen = (shop.outside / "seen").read_bytes()
    assert seen.count(b"grep -qx 0 bugs") >= 2
    for word in ("THE-FIX", "MY-WORK", "MEDDLED", "alternates", str(shop.root)):
        assert word.encode() not in seen
    first, second = (path.read_text() for path in shop.outside.glob("prompt-*"))
    assert re.sub(r"\S+\.log", "LOG", first) == re.sub(r"\S+\.log", "LOG", second)


def test_a_trial_has_its_own_environment_with_an_editable_install(make_project):
    gate = ".venv/bin/python -I -c 'import shop; assert shop.OK'"
    project = make_project({"src/shop.py": "OK = False\n", ".gitignore": ".venv\n"})
    venv = project.root / ".venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    (next(venv.glob("lib/*/site-packages")) / "shop.pth").write_text(f"{project.root}/src\n")
    fix = "echo 'OK = True' > src/shop.py"
    result = project.json("compare", "--trials", 1, "--gate", gate, "--agent-cmd", fix)
    assert result["agents"][0]["green"] == 1


def test_a_submodule_comes_along_without_a_link_to_the_original(shop, make_project):
    library = make_project({"answer": "0\n"}, "library")
    shop.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.root, "lib")
    shop.git("commit", "-qm", "Add the library")
    agent = 'test -z "$(find . -name alternates)" && git -C lib show HEAD:answer > bugs'
    assert shop.json("compare", "--trials", 1, "--agent-cmd", agent)["agents"][0]["green"] == 1


def test_jobs_run_together_within_each_agents_limit(shop):
    log = shop.outside / "log"
    meet = f"until [ $(grep -c free {shop.outside}/calls) = 2 ]; do sleep 0.05; done; {FIX}"
    alone = f"echo in >> {log}; {meet}; sleep 0.5; echo out >> {log}"
    agents(shop, jobs={"single": 1}, single=alone, free=meet)
    result = shop.json("compare", "--trials", 2, "--jobs", 4, "--round-timeout", "60s")
    assert [agent["green"] for agent in result["agents"]] == [2, 2]
    assert lines_of(log) == ["in", "out", "in", "out"]


def test_the_budget_holds_with_trials_under_way_and_can_be_raised(shop):
    paid = paid_agent(shop, "paid", cost=0.9)
    limits = ("--max-cost", 1, "--budget", 2.5, "--jobs", 3)
    done = shop.untilgreen("compare", "--json", "--trials", 3, *paid, *limits)
    result = json.loads(done.stdout)
    assert "at most $2.50" in done.stderr.partition("1/3")[0]
    assert (done.returncode, result["cost_usd"], result["not_run"]) == (7, 1.8, 1)
    result = shop.json("compare", "--resume", "--budget", 3)
    assert (result["exit_code"], result["cost_usd"], result["not_run"]) == (0, 2.7, 0)
    assert result["agents"][0]["cost_per_green_usd"] == pytest.approx(0.9)


@pytest.mark.parametrize(
    ("args", "code", "words"),
    [
        (["--gate", "true"], 64, "nothing to repair"),
        (["--gate", "no-such-tool"], 78, "no-such-tool"),
        (["--gate", "sh check.sh"], 78, "would not check a trial's copy"),
        (["--trials", "0"], 64, "from 1 up"),
        (["--trials", "100001"], 64, "the limit is 100,000"),
        (["--budget", "nan"], 64, "above 0"),
        (["--agent", "stub", "--budget", "5"], 64, "lower --max-cost"),
        (["--agent", "cluade"], 64, "Did you mean `claude`"),
        (["--html", "nowhere/page.html"], 64, "cannot be written"),
        (["a task", "--from-history", "2"], 64, "more than one source"),
        (["--resume"], 64, "no comparison"),
    ],
)
def test_no_agent_is_called_for_a_request_that_cannot_work(shop, args, code, words):
    shop.write({"check.sh": f"grep -qx 0 {shop.root}/bugs\n"})
    agents(shop, good=FIX)
    done = shop.untilgreen("compare", "--json", *args)
    assert (done.returncode, json.loads(done.stdout)["winner"], calls(shop)) == (code, None, [])
    assert words in done.stderr
