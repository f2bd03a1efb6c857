"""Durations and amounts, as people write and read them."""

import re
from typing import Any

_UNIT_SECONDS = {
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1),
    **dict.fromkeys(("m", "min", "mins", "minute", "minutes"), 60),
    **dict.fromkeys(("h", "hr", "hrs", "hour", "hours"), 3600),
    **dict.fromkeys(("d", "day", "days"), 86400),
}
_NUMBER = r"\d+(?:\.\d+)?"
_PART = re.compile(rf"({_NUMBER})\s*([a-z]+)\s*")


def parse_duration(value: Any) -> float:
    """Seconds in `90s`, `30m`, `1h30m` or `2 hours`. A bare number is seconds."""
    text = str(value).strip().lower()
    if re.fullmatch(_NUMBER, text):
        return float(text)
    parts = _PART.findall(text)
    if not parts or _PART.sub("", text) or any(unit not in _UNIT_SECONDS for _, unit in parts):
        raise ValueError("write a duration such as 90s, 30m or 8h")
    return sum(float(number) * _UNIT_SECONDS[unit] for number, unit in parts)


def duration(seconds: float) -> str:
    if seconds < 59.95:
        return f"{seconds:.1f}s".replace(".0s", "s")
    minutes, rest = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    parts = ((hours, "h"), (minutes, "m"), (0 if hours else rest, "s"))
    return " ".join(f"{amount}{unit}" for amount, unit in parts if amount)


def dollars(amount: float) -> str:
    return f"${amount:.4f}" if 0 < amount < 0.01 else f"${amount:,.2f}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def some(names: list[str], most: int = 5) -> str:
    """A list in a sentence, cut after `most` names."""
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest
