import pytest

from adapters import shell
from adapters.base import Mode, Trouble
from tests.support.agent_calls import call, request_in


def run(tmp_path, line, **fields):
    return call(shell, request_in(tmp_path, args=[line], **fields))[0]


def test_the_command_gets_the_prompt_and_the_round(tmp_path):
    report = run(tmp_path, 'cat; echo " $UNTILGREEN_ROUND"', round=3)
    assert (report.trouble, report.last_words) == (None, "Repair it. 3")
    assert (report.cost_usd, report.tokens) == (None, None)


@pytest.mark.parametrize(
    ("line", "trouble", "detail"),
    [
        ("no-such-agent", Trouble.MISSING, "no-such-agent"),
        ("/dev/null", Trouble.MISSING, "126"),
        ("echo broke >&2; exit 1", Trouble.CRASHED, "exit status 1: broke"),
    ],
)
def test_the_exit_status_names_the_trouble(tmp_path, line, trouble, detail):
    report = run(tmp_path, line)
    assert report.trouble is trouble
    assert detail in report.detail


def test_a_round_keeps_only_the_end_of_the_output(tmp_path):
    words = run(tmp_path, "seq 50000; echo BLOCKED: no key").last_words
    assert words.endswith("50000\nBLOCKED: no key")
    assert len(words) <= 16_000


def test_a_completion_is_kept_whole(tmp_path):
    words = run(tmp_path, "seq 50000", mode=Mode.COMPLETE).last_words
    assert words.split("\n") == [str(n) for n in range(1, 50001)]
