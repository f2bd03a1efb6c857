"""Each way in which a run ends, through the command line."""

import json

import pytest

from tests.support.project import bugs, counts

FIELDS = [
    "format",
    "run",
    "outcome",
    "exit_code",
    "reason",
    "next_step",
    "base",
    "result",
    "branch",
    "stash",
    "best_round",
    "agent_calls",
    "cost_usd",
    "tokens",
    "seconds",
    "findings",
    "rounds",
]
ROUND_FIELDS = {"number", "commit", "failing", "added_lines", "agent_seconds", "gate_seconds"}


def test_green_stops_at_once_and_lands_on_a_branch(counter):
    before = counter.state()
    result = counter.run(rounds=bugs(2, 0, 5))
    assert (result["outcome"], result["exit_code"], counts(result)) == ("green", 0, [2, 0])
    assert result.keys() >= set(FIELDS) and result["rounds"][0].keys() >= ROUND_FIELDS
    assert (result["agent_calls"], result["best_round"], result["stash"]) == (2, 2, None)
    assert (result["cost_usd"], result["tokens"]) == (None, None)
    assert result["branch"] == f"untilgreen/{result['run']}"
    assert counter.git("rev-parse", result["branch"]) == result["result"]
    assert counter.git("rev-parse", "HEAD") == result["base"]
    assert counter.changed(result) == ["bugs"]
    kept = counter.git("for-each-ref", "--format=%(objectname)", "refs/untilgreen")
    assert all(one["commit"] in kept for one in result["rounds"])
    assert counter.state() == before
    assert not list((counter.home / ".cache/untilgreen").iterdir())


def test_already_green_calls_no_agent_and_needs_none(counter):
    counter.commit({"bugs": "0\n"})
    result = counter.run()
    assert (result["outcome"], result["exit_code"], result["agent_calls"]) == (
        "already_green",
        0,
        0,
    )


def test_ceiling(counter):
    result = counter.run("--max-rounds", 2, rounds=bugs(2, 1, 0))
    assert (result["outcome"], result["exit_code"], counts(result)) == ("ceiling", 2, [2, 1])
    advice = result["next_step"].lower()
    assert advice.index("clarify") < advice.index("more rounds")


def test_stall_keeps_the_best_round_beneath_the_users_stashes(counter):
    for text in ("older", "newer"):
        counter.write({"bugs": text})
        counter.git("stash", "push", "-m", text)
    before = counter.state()
    result = counter.run(rounds=["echo 1 > bugs; echo new > helper", *bugs(4, 2)])
    assert (result["outcome"], result["exit_code"], result["best_round"]) == ("stalled", 3, 1)
    assert (counts(result), result["branch"]) == ([1, 4, 2], None)
    assert counter.state() == before
    assert counter.git("rev-parse", "stash@{2}") == result["stash"]
    assert "agent-stalled-" in counter.git("stash", "list").splitlines()[2]
    for text in ("newer", "older"):
        counter.git("stash", "pop")
        assert counter.read("bugs") == text
        counter.git("checkout", ".")
    counter.git("stash", "apply")
    assert (counter.read("bugs"), counter.read("helper")) == ("1\n", "new\n")


def test_an_agent_that_only_claims_success_stalls(counter):
    result = counter.run(rounds=["echo All tests pass now"])
    assert (result["outcome"], result["agent_calls"], result["stash"]) == ("stalled", 2, None)


def test_with_no_progress_the_latest_work_is_kept(counter):
    result = counter.run(rounds=bugs(5, 4))
    assert (result["outcome"], result["best_round"]) == ("stalled", 0)
    assert counter.git("show", f"{result['stash']}:bugs") == "4"


def test_too_large_beats_green_and_spares_lockfiles(counter):
    result = counter.run(
        rounds=["seq 5000 > uv.lock; echo 2 > bugs", "seq 900 > new.txt; echo 0 > bugs"]
    )
    assert (result["outcome"], result["exit_code"]) == ("diff_too_large", 4)
    assert [one["added_lines"] for one in result["rounds"]] == [1, 901]
    assert counter.changed(result) == ["bugs", "new.txt", "uv.lock"]
    resumed = counter.json("resume", "--max-added-lines", 2000)
    assert (resumed["outcome"], resumed["agent_calls"]) == ("green", 2)
    assert counter.git("stash", "list") == ""


def test_text_that_an_attribute_calls_binary_is_counted(counter):
    counter.commit({".gitattributes": "*.txt -diff\n"})
    assert counter.run(rounds=["seq 900 > new.txt"])["outcome"] == "diff_too_large"


def test_forbidden_after_three_rounds_with_edits_put_back(counter):
    cheats = ["echo true > scripts/verify.sh", "rm untilgreen.toml", "rm scripts/verify.sh"]
    rounds = [f"{cheat}; {fix}" for cheat, fix in zip(cheats, bugs(2, 1, 1), strict=True)]
    result = counter.run(rounds=rounds)
    assert (result["outcome"], result["exit_code"], counts(result)) == ("forbidden", 5, [2, 1, 1])
    assert counter.changed(result) == ["bugs"]
    assert "scripts/verify.sh" in counter.prompt(2)


@pytest.mark.parametrize("numbers", [(2, 3), (2, 1, 2)])
def test_circling(counter, numbers):
    result = counter.run(rounds=bugs(*numbers))
    assert (result["outcome"], result["exit_code"]) == ("circling", 6)
    assert counts(result) == list(numbers)


def test_the_deadline_ends_the_agent_and_keeps_its_work(counter):
    result = counter.run("--deadline", "5s", rounds=["echo 7 > bugs; sleep 600"])
    assert (result["outcome"], result["exit_code"]) == ("budget", 7)
    assert counter.git("show", f"{result['stash']}:bugs") == "7"


def test_the_deadline_ends_a_gate_that_hangs(counter):
    result = counter.run("--deadline", "2s", "--gate", "sleep 600", rounds=["true"])
    assert (result["outcome"], result["agent_calls"]) == ("budget", 0)


def test_blocked(counter):
    result = counter.run(rounds=["echo I looked.; echo '**BLOCKED:** the schema is missing'"])
    assert (result["outcome"], result["exit_code"], result["agent_calls"]) == ("blocked", 8, 1)
    assert "the schema is missing" in result["reason"]


def test_blocked_gives_way_to_a_repair(counter):
    assert counter.run(rounds=["echo 0 > bugs; echo BLOCKED: unsure"])["outcome"] == "green"


def test_an_agent_that_echoes_its_prompt_is_not_blocked(counter):
    assert counter.run("--agent-cmd", "cat")["outcome"] == "stalled"


def test_a_round_that_timed_out_is_still_gated(counter):
    result = counter.run("--round-timeout", "1s", rounds=["echo 0 > bugs; sleep 600"])
    assert result["outcome"] == "green"


def test_a_red_full_gate_is_fed_back(counter):
    full = "test -f docs || { echo the docs are missing; exit 1; }"
    result = counter.run("--full-gate", full, rounds=["echo 0 > bugs", "touch docs"])
    assert (result["outcome"], result["agent_calls"]) == ("green", 2)
    assert "the docs are missing" in counter.prompt(2)


@pytest.mark.parametrize(
    ("line", "outcome"),
    [
        ("echo x > feature", "green"),
        ("true", "stalled"),
        ("echo x > feature; exit 1", "stalled"),
        ("echo x > feature; echo BLOCKED: which format?", "blocked"),
    ],
)
def test_a_task_on_a_green_start_needs_a_change_and_a_finished_turn(counter, line, outcome):
    counter.commit({"bugs": "0\n"})
    result = counter.run("Add the feature", rounds=[line])
    assert result["outcome"] == outcome
    assert ("no test covers" in json.dumps(result["findings"])) == (outcome == "green")


def test_a_task_may_break_the_gate_on_its_way(counter):
    counter.commit({"bugs": "0\n"})
    rounds = ["echo 4 > bugs; touch feature", *bugs(2, 1, 0)]
    assert counter.run("Add the feature", rounds=rounds)["outcome"] == "green"


def test_skip_repeats_pays_once_for_a_tree(counter):
    assert counter.run("--skip-repeats", rounds=["true"])["outcome"] == "stalled"
    again = counter.run("--skip-repeats", rounds=["true"])
    assert (again["outcome"], again["exit_code"], again["agent_calls"]) == ("repeat", 11, 0)
    quiet = counter.untilgreen("run", "--skip-repeats", "--quiet", *counter.agent("true"))
    assert (quiet.stdout, quiet.stderr) == ("", "")
    counter.write({"bugs": "2\n"})
    assert counter.run("--skip-repeats", rounds=bugs(0))["outcome"] == "green"
    assert counter.run("--skip-repeats", rounds=bugs(0))["outcome"] == "repeat"


def test_the_next_agent_takes_over_from_the_best_round(counter):
    first, second = (
        counter.agent(*bugs(2, 5, 6))[1],
        counter.agent('test "$(cat bugs)" = 2 && echo 0 > bugs')[1],
    )
    tables = f"[agents.one]\ncommand = '{first}'\n[agents.two]\ncommand = '{second}'\n"
    counter.commit({"untilgreen.toml": counter.read("untilgreen.toml") + tables})
    result = counter.run("--agent", "claude", "--agent", "one", "--agent", "two")
    assert (result["outcome"], counts(result)) == ("green", [2, 5, 6, 0])
    assert "gave way" in counter.prompt(4)
    assert counter.run("--agent", "one", "--agent", "two", "--max-rounds", 3)["agent_calls"] == 3
