"""How often a scheduled run starts."""

import re
from dataclasses import dataclass

from orchestrator.outcomes import CannotProceed
from orchestrator.units import parse_duration

# Not on the hour, when GitHub is busiest, and after the hours that summer time skips or repeats.
DEFAULT_TIME = "04:17"


@dataclass(frozen=True)
class When:
    cron: str
    calendar: str  # systemd's OnCalendar


def daily_at(text: str) -> When:
    if not (match := re.fullmatch(r"([01]?[0-9]|2[0-3]):([0-5][0-9])", text.strip())):
        raise CannotProceed(f"--at cannot be `{text}`.", "Give a time such as 03:00 or 22:30.")
    hour, minute = int(match[1]), int(match[2])
    return When(f"{minute} {hour} * * *", f"*-*-* {hour:02}:{minute:02}:00")


def every(text: str, least_minutes: int = 1) -> When:
    try:
        minutes = parse_duration(text) / 60
    except ValueError:
        minutes = 0
    if minutes == 24 * 60:
        return daily_at(DEFAULT_TIME)
    if minutes >= least_minutes and minutes in (1, 2, 3, 4, 5, 6, 10, 12, 15, 20, 30):
        return When(f"*/{minutes:.0f} * * * *", f"*-*-* *:00/{minutes:.0f}:00")
    if (hours := minutes / 60) in (1, 2, 3, 4, 6, 8, 12):
        return When(f"17 */{hours:.0f} * * *", f"*-*-* 00/{hours:.0f}:17:00")
    raise CannotProceed(
        f"--every cannot be `{text}`.",
        f"Give {least_minutes}m or more that divides an hour or a day, such as 15m or 6h.",
    )
