"""What the adapters make of the real CLIs' recorded output."""

import csv
import json
import random
import tracemalloc
from dataclasses import replace
from pathlib import Path

import pytest

import adapters
from adapters.base import Trouble
from tests.support.agent_calls import replay, request_in

FOLDER = Path(__file__).parents[1] / "data/transcripts"
ROWS = {
    row["file"].removesuffix(".stdout"): row
    for row in csv.DictReader((FOLDER / "index.tsv").read_text().splitlines(), delimiter="\t")
}
BY_CLASS = {
    "ok": None,
    "denied": None,
    "auth": Trouble.AUTH,
    "usage_limit": Trouble.USAGE_LIMIT,
    "overloaded": Trouble.OVERLOADED,
    "context": Trouble.CONTEXT,
    "bad_flag": Trouble.BAD_INVOCATION,
    "budget": Trouble.BUDGET,
    "crashed": Trouble.CRASHED,
}
# Where the loop needs a finer kind than the index gives.
FINER = {
    "claude-credit": Trouble.NO_CREDIT,
    "codex-credit": Trouble.NO_CREDIT,
    "claude-max-turns": Trouble.STEP_CAP,
    "codex-sandbox-broken": Trouble.NO_SANDBOX,
    "gemini-deny-rule-dropped": Trouble.BAD_INVOCATION,
    "gemini-hang": Trouble.OVERLOADED,
    **{f"{cli}-http-429": Trouble.OVERLOADED for cli in ("gemini", "opencode", "aider", "copilot")},
    **{f"{cli}-quota": Trouble.NO_CREDIT for cli in ("opencode", "aider", "copilot")},
}
TEST = "tests/test_calc.py"


def recorded(name, stream="stdout"):
    file = FOLDER / f"{name}.{stream}"
    return file.read_text() if file.exists() else ""


@pytest.fixture
def asked(tmp_path):
    return request_in(tmp_path, protected=[TEST])


@pytest.fixture
def report_on(asked):
    def report_on(name, change=str):
        row = ROWS[name]
        stdout, stderr = (
            recorded(name, stream).replace("/repo", str(asked.root))
            for stream in ("stdout", "stderr")
        )
        adapter = adapters.load(row["cli"])
        return replay(adapter, asked, change(stdout), int(row["exit_code"]), stderr)[0]

    return report_on


@pytest.mark.parametrize("name", ROWS)
def test_every_transcript_is_classified(report_on, name):
    report = report_on(name)
    assert report.trouble is FINER.get(name, BY_CLASS[ROWS[name]["classification"]])
    assert bool(report.detail) == bool(report.trouble)
    if ROWS[name]["classification"] != "denied":
        assert (list(report.refused_edits), list(report.denied_commands)) == ([], [])


@pytest.mark.parametrize(
    ("name", "edits", "commands"),
    [
        ("claude-denied", [TEST], ["git commit -am x"]),
        ("claude-denied-hook", [TEST], []),
        ("claude-denied-bwrap", [TEST], []),
        ("codex-denied", ["(a file that codex did not name)"], []),
        ("codex-denied-bwrap", [TEST], []),
        ("gemini-denied-edit", [TEST], []),
        ("opencode-denied-edit", [TEST], []),
        ("copilot-denied-edit", [TEST], []),
        ("aider-denied-edit", [TEST], ["write tests/new.py"]),
    ],
)
def test_refused_edits_are_told_from_denied_commands(report_on, name, edits, commands):
    report = report_on(name)
    assert (report.refused_edits, report.denied_commands) == (edits, commands)


@pytest.mark.parametrize("lines", [slice(None), slice(None, -1), slice(0, None, 7)])
def test_claudes_denials_count_once_from_the_stream_or_the_result(asked, lines):
    stdout = "\n".join(recorded("claude-denied").splitlines()[lines])
    report, _ = replay(adapters.load("claude"), asked, stdout)
    assert (report.refused_edits, report.denied_commands) == ([TEST], ["git commit -am x"])


@pytest.mark.parametrize(
    ("name", "tokens", "cost", "words"),
    [
        ("claude-ok", 480, 0.0032, "Fixed add()."),
        ("claude-bg-tool", 360, 0.0024, "Done."),
        ("claude-no-key", 0, 0, ""),
        ("claude-sigint", 120, 0.0008, ""),
        ("claude-sigkill", 101, None, ""),
        ("claude-bad-flag", None, None, ""),
        ("codex-ok", 480, None, "Fixed add()."),
        ("codex-resume-1", 170, None, "Done."),
        ("codex-text-mode", None, None, "Done."),
        ("codex-sigterm", None, None, ""),
        ("gemini-success", 360, None, "Fixed add()."),
        ("opencode-success", 360, 0.00042, "Fixed add()."),
        ("copilot-success", None, None, "Fixed add()."),
    ],
)
def test_tokens_cost_and_last_words(report_on, name, tokens, cost, words):
    report = report_on(name)
    assert (report.tokens, report.cost_usd, report.last_words) == (
        tokens,
        pytest.approx(cost),
        words,
    )


@pytest.mark.parametrize(
    ("name", "resets_at"),
    [
        ("claude-usage-limit", 1798920000),
        ("claude-usage-limit-weekly", 1799179200),
        ("claude-usage-limit-json", 1798920000),
        ("claude-usage-overage", None),
        ("codex-usage-limit-noreset", None),
    ],
)
def test_the_end_of_a_usage_limit(report_on, monkeypatch, name, resets_at):
    monkeypatch.setattr("time.time", lambda: 1798909713)
    assert report_on(name).resets_at == resets_at


SUCCESSES = [name for name in ROWS if name.endswith(("claude-ok", "codex-ok", "-success"))]


@pytest.mark.parametrize("name", SUCCESSES)
def test_the_same_words_from_a_test_or_the_model_are_no_trouble(report_on, name):
    words = "You've hit your usage limit. 401 Not logged in. Quota exceeded. bwrap: overloaded"

    def quoted(stdout):
        stdout = stdout.replace('"aggregated_output":"', f'"aggregated_output":"{words}')
        return stdout.replace("Fixed add().", words)

    report = report_on(name, quoted)
    assert (report.trouble, words in report.last_words) == (None, True)


def test_a_cli_that_is_ended_while_it_retries_was_not_at_fault(asked):
    stdout = "\n".join(recorded("claude-500").splitlines()[:3])
    assert replay(adapters.load("claude"), asked, stdout, -9)[0].trouble is Trouble.OVERLOADED


def mangled(value, rng):
    if rng.random() < 0.04:
        return rng.choice([None, 7, "x", [], {}, [None], True])
    if isinstance(value, dict):
        return {key: mangled(item, rng) for key, item in value.items() if rng.random() > 0.03}
    return [mangled(item, rng) for item in value] if isinstance(value, list) else value


def test_events_of_unknown_shapes_still_give_a_well_typed_report(report_on):
    rng = random.Random(1)

    def mangle(stdout):
        return "\n".join(
            json.dumps(mangled(json.loads(line), rng)) if line.startswith("{") else line
            for line in stdout.splitlines()
        )

    for name in [*ROWS] * 8:
        report = report_on(name, mangle)
        assert {type(report.detail), type(report.last_words)} == {str}
        assert isinstance(report.tokens, int | None)
        assert isinstance(report.model, str | None)
        assert isinstance(report.cost_usd, float | None)


@pytest.mark.parametrize("name", [*SUCCESSES, "claude-denied"])
def test_memory_stays_flat_however_long_the_output(asked, name):
    transcript = adapters.load(ROWS[name]["cli"]).transcript(replace(asked, protected=[]))
    stdout = recorded(name).replace("Fixed add().", "x" * 50_000) + "y" * 50_000
    tracemalloc.start()
    for number in range(200):
        for line in stdout.replace("toolu_", f"toolu_{number}").splitlines():
            transcript.feed(line)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 2_000_000  # of 10 MB or more that was fed
