import random
import time
from datetime import UTC, datetime

import pytest

from adapters.base import Trouble
from adapters.failures import classify, reset_time


def utc(*parts):
    return datetime(*parts, tzinfo=UTC).timestamp()


@pytest.fixture
def in_paris():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "Europe/Paris")
        time.tzset()
        yield
    time.tzset()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("try again at 8:00 PM.", utc(2026, 12, 31, 19)),
        ("Try again at 12:05 AM.", utc(2026, 12, 31, 23, 5)),
        ("try again at 6:00 PM.", utc(2026, 12, 31, 17, 1)),  # this very minute
        ("try again at Jul 5th, 2027 9:00 PM.", utc(2027, 7, 5, 19)),  # summer time
        ("resets 12pm (UTC)", utc(2027, 1, 1, 12)),
        ("resets Jan 5, 9:30pm (America/New_York)", utc(2027, 1, 6, 2, 30)),
        ("resets Feb 30, 9pm (UTC)", None),
        ("resets 9pm (Nowhere/Land)", None),
        ("Try again later.", None),
    ],
)
def test_the_reset_is_read_from_text(in_paris, text, expected):
    assert reset_time(text, now=utc(2026, 12, 31, 17, 0, 20)) == expected


def test_any_local_time_reads_back(in_paris):
    rng = random.Random(3)
    now = utc(2027, 4, 1)
    for _ in range(300):
        reset = now + 60 * rng.randint(1, 200_000)
        local = datetime.fromtimestamp(reset)
        text = f"try again at {local:%b} {local.day}th, {local:%Y %I:%M %p}."
        assert reset_time(text, now) == reset


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("unexpected status 402 Payment Required", Trouble.NO_CREDIT),
        ("unexpected status 404 Not Found: no such model", Trouble.BAD_INVOCATION),
        ("unexpected status 502 Bad Gateway, url: http://127.0.0.1:401/", Trouble.OVERLOADED),
        ("Your access token could not be refreshed. Please sign in again.", Trouble.AUTH),
        ("something new", None),
    ],
)
def test_errors_beyond_the_transcripts(message, expected):
    assert classify(message) is expected
