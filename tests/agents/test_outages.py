"""Limits, outages and money, with a `claude` that replays the real one's output."""

import time

import pytest

from tests.support import fake_claude
from tests.support.fake_claude import done, limited, replay
from tests.support.project import counts

FIX = f"echo 0 > bugs; {done()}"
QUICK = {"UNTILGREEN_RETRY_WAIT": "0.01"}


def test_a_usage_limit_is_a_wait_and_earlier_edits_count(counter):
    finish = f'test "$(cat bugs)" = 1 && echo 0 > bugs; {done()}'
    fake_claude.install(counter, f"echo 1 > bugs; {limited(2)}", finish)
    began = time.time()
    result = counter.run("--max-rounds", 1)
    assert (result["outcome"], counts(result), result["agent_calls"]) == ("green", [0], 2)
    assert (counter.outside / "prompt-2").stat().st_mtime >= int(began) + 2


def test_a_limit_past_the_deadline_stops_at_once_and_keeps_the_edits(counter):
    fake_claude.install(counter, f"echo 1 > bugs; {limited(7200)}", FIX)
    result = counter.run("--deadline", "1h")
    assert (result["outcome"], result["exit_code"]) == ("agent_unavailable", 69)
    assert "resets at 20" in result["reason"] and result["agent_calls"] == 1
    assert counter.git("show", f"{result['stash']}:bugs") == "1"
    assert counter.json("resume")["outcome"] == "green"
    assert counter.git("stash", "list") == ""


def test_a_repair_made_before_the_limit_is_green(counter):
    fake_claude.install(counter, f"echo 0 > bugs; {limited(7200)}")
    assert counter.run()["outcome"] == "green"


def test_overload_is_retried_and_is_no_round(counter):
    fake_claude.install(counter, replay("529"), replay("500"), replay("529"), FIX)
    result = counter.run(env=QUICK)
    assert (result["outcome"], counts(result), result["agent_calls"]) == ("green", [0], 4)


def test_the_back_off_is_bounded(counter):
    fake_claude.install(counter, replay("529"))
    result = counter.run(env={"UNTILGREEN_RETRY_WAIT": "0.001"})
    assert (result["outcome"], result["agent_calls"]) == ("agent_unavailable", 6)


@pytest.mark.parametrize(("name", "words"), [("401", "logged in"), ("credit", "out of credit")])
def test_a_bad_login_or_no_credit_stops_after_one_call(counter, name, words):
    fake_claude.install(counter, replay(name))
    result = counter.run()
    assert (result["outcome"], result["agent_calls"]) == ("agent_unavailable", 1)
    assert words in result["reason"] and result["rounds"] == []


def test_the_same_words_from_a_test_or_the_model_trigger_nothing(counter):
    words = "You've hit your limit. 429 overloaded_error. Credit balance is too low"
    counter.commit({"scripts/verify.sh": f'echo "{words}"\n' + counter.read("scripts/verify.sh")})
    fake_claude.install(counter, done(words))
    assert counter.run()["outcome"] == "stalled"


def test_an_outage_hands_over_to_the_next_agent(counter):
    fake_claude.install(counter, f"echo 7 > bugs; {limited(7200)}")
    second = counter.agent('test "$(cat bugs)" = 3 && echo 0 > bugs')
    result = counter.run("--agent", "claude", *second)
    assert (result["outcome"], result["agent_calls"]) == ("green", 2)
    assert "usage limit" in counter.prompt(1)


def test_a_silent_agent_is_ended(counter):
    fake_claude.install(counter, "echo 2 > bugs; sleep 600", FIX)
    result = counter.run("--idle-timeout", "1s")
    assert (result["outcome"], counts(result)) == ("green", [2, 0])
    assert "was silent" in counter.prompt(2)


def test_an_agent_that_lingers_after_its_result_has_finished(counter):
    counter.commit({"bugs": "0\n"})
    fake_claude.install(counter, f"touch feature; {done()}; sleep 600")
    result = counter.run("Add the feature")
    assert (result["outcome"], result["cost_usd"]) == ("green", 0.25)


def test_the_default_cap_holds_and_what_is_left_of_it_goes_to_the_cli(counter):
    fake_claude.install(counter, *(f"echo {n} > bugs; {done(cost=12)}" for n in (2, 1, 0)))
    result = counter.run()
    assert (result["outcome"], result["cost_usd"], result["tokens"]) == ("budget", 24, 200)
    arguments = (counter.outside / "arguments-2").read_text().replace("=", "\n").splitlines()
    assert float(arguments[arguments.index("--max-budget-usd") + 1]) == 8


def test_it_says_who_pays_and_can_forbid_a_key(counter):
    fake_claude.install(counter, FIX)
    key = {"ANTHROPIC_API_KEY": "dummy-key-123456"}
    refused = counter.run(env=key | {"UNTILGREEN_FORBID_API_KEY": "1"})
    assert (refused["exit_code"], refused["agent_calls"]) == (64, 0)
    said = counter.untilgreen("run", env=key).stderr
    assert "ANTHROPIC_API_KEY" in said and "dummy-key" not in said


def test_a_cap_on_an_agent_with_no_price_is_refused(counter):
    counter.program("codex", "exit 1")
    result = counter.run("--agent", "codex", "--max-cost", 5)
    assert result["exit_code"] == 64 and "usd_per_million_tokens" in result["next_step"]
