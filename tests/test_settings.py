"""Where settings come from, and what bad ones are told."""

import random
import re
import tomllib
from pathlib import Path

import pytest

from orchestrator.cli import options
from orchestrator.settings import AgentSettings, Settings, Stage
from orchestrator.units import duration, parse_duration
from tests.support.project import bugs

EXAMPLE = (Path(__file__).parents[1] / "config.example.toml").read_text()


def test_the_example_shows_the_defaults():
    assert Settings(**tomllib.loads(EXAMPLE)).model_dump() == Settings().model_dump()


def test_the_example_shows_every_key():
    values = tomllib.loads(re.sub(r"(?m)^# (?=\w+ = |\[)", "", EXAMPLE))
    Settings(**values)
    assert values.keys() == Settings.model_fields.keys()
    assert values["full_gate"][0].keys() == Stage.model_fields.keys()
    in_tables = {key for table in values["agents"].values() for key in table}
    assert in_tables == AgentSettings.model_fields.keys()


def test_help_shows_the_true_defaults():
    for flag, _, text in (*options.LIMITS, *options.GATE):
        if shown := re.search(r"\((\d+[hm]?)\)$", text):
            assert parse_duration(shown[1]) == getattr(Settings(), flag[2:].replace("-", "_"))


def test_flags_beat_variables_beat_the_project_beats_the_user(counter):
    def stage(*args, **env):
        return counter.json("gate", *args, env=env)["stage"]

    (counter.root / "untilgreen.toml").unlink()
    counter.write({"../home/.config/untilgreen/config.toml": 'gate = "false user"'})
    assert stage() == "false user"
    counter.write({"untilgreen.toml": 'gate = "false project"'})
    assert stage() == "false project"
    assert stage(UNTILGREEN_GATE="false variable") == "false variable"
    assert stage("--gate", "false flag", UNTILGREEN_GATE="false variable") == "false flag"


def test_a_file_saved_on_windows(counter):
    counter.write({"untilgreen.toml": b'\xef\xbb\xbfmax-rounds = "1"\r\ngate = "false"\r\n'})
    assert counter.run(rounds=bugs(2))["outcome"] == "ceiling"


@pytest.mark.parametrize(
    ("settings", "args", "told"),
    [
        ("max_round = 3", [], "Did you mean `max_rounds`?"),
        ("[[gate]]\ncmd = 'true'", [], "Did you mean `run`?"),
        ("[agents.a]\ncommand = 'true'\nmax_rounds = 2", [], "above the first table"),
        ("deadline = 8h", [], "line 1"),
        ("gate = 'true'".encode("utf-16"), [], "UTF-8"),
        ("", ["--max-rounds", "0"], "--max-rounds cannot be"),
        ("", ["--deadline", "soon"], "90s"),
        ("", ["--max-round", "3"], "Did you mean --max-rounds?"),
        ("", ["--agent", "cluade"], "Did you mean `claude`?"),
        ("", ["--task-file", "missing.md"], "missing.md cannot be read"),
        ("", ["fix", "it"], "in quotes"),
        ("", ["--hidden-tests", "missing"], "needs a folder"),
    ],
)
def test_bad_input_names_cause_and_remedy(counter, settings, args, told):
    counter.write({"untilgreen.toml": settings})
    result = counter.run(*args, rounds=bugs(0))
    assert (result["exit_code"], result["agent_calls"]) == (64, 0)
    assert told in f"{result['reason']} {result['next_step']}"


def test_outside_a_repo(counter):
    result = counter.run(cwd="..", env={"GIT_CEILING_DIRECTORIES": str(counter.outside.parent)})
    assert result["exit_code"] == 64 and "git init" in result["next_step"]


@pytest.mark.parametrize(
    ("args", "code"),
    [
        (["--gate", "no-such-program"], 78),
        (["--gate", "./scripts/verify.sh"], 78),
        (["--gate", "false", "--full-gate", "no-such-program"], 78),
        (["--gate", "python -m no_such_runner"], 78),
        (["--gate", "python -m unittest"], 78),
        (["--gate", "python -m pytest"], 78),
        ([], 69),
        (["--agent", "codex"], 69),
        (["--agent-cmd", "no-such-agent"], 69),
    ],
)
def test_a_gate_or_agent_that_cannot_start_costs_nothing(counter, args, code):
    result = counter.run(*args, rounds=bugs(0) if code == 78 else None)
    assert (result["exit_code"], result["agent_calls"]) == (code, 0)


def test_durations_read_back_as_they_are_written():
    chance = random.Random(1)
    for _ in range(500):
        seconds = chance.choice([chance.randrange(1, 3600), 60 * chance.randrange(60, 5000)])
        assert parse_duration(duration(seconds)) == seconds


@pytest.mark.parametrize("text", ["", "h", "-5s", "5 parsecs", "1h30", "1,5h", "nan", "True"])
def test_no_duration(text):
    with pytest.raises(ValueError, match="90s"):
        parse_duration(text)
