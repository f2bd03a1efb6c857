from datetime import date

import pytest
from promo import Rejected, discount

TODAY = date(2030, 1, 15)


def test_the_percentage_is_rounded_down():
    assert discount("SAVE10", 1999, TODAY) == 199


def test_case_and_spaces_do_not_matter():
    assert discount("  save10 ", 1000, TODAY) == 100


def test_the_least_total_is_enough():
    assert discount("BIG25", 10000, TODAY) == 2500


def test_a_code_holds_on_its_last_day():
    assert discount("BIG25", 20000, date(2030, 6, 30)) == 5000


@pytest.mark.parametrize(
    ("code", "total", "today", "why"),
    [
        ("FREE", 1000, TODAY, "unknown code"),
        ("", 1000, TODAY, "unknown code"),
        ("SAVE10", 1000, date(2031, 1, 1), "expired"),
        ("BIG25", 9999, date(2030, 7, 1), "expired"),
        ("BIG25", 9999, TODAY, "total too low"),
    ],
)
def test_rejection(code, total, today, why):
    with pytest.raises(Rejected, match=why):
        discount(code, total, today)
