"""From a CLI's own error to the kind of trouble. Never give these a tool's or a model's text."""

import re
from datetime import datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from adapters.base import Trouble

# These come first, since one HTTP status covers several of them.
_BY_SPECIFIC_WORDS = {
    Trouble.NO_SANDBOX: r"^bwrap: |fs sandbox helper failed",
    Trouble.USAGE_LIMIT: r"hit your [\w -]*limit|usage.limit|daily quota",
    Trouble.NO_CREDIT: r"credit balance|out of credits|^quota exceeded|exceeded your current quota"
    r"|insufficient.(quota|credits|balance)",
    Trouble.CONTEXT: r"context.?(window|length)|prompt is too long|exceeds the maximum length",
    Trouble.BUDGET: r"^budget reached",
    Trouble.AUTH: r"not logged in|(log|sign) in again|api key not valid|AuthenticationError"
    r"|missing environment variable|authentication required|no authentication information",
}
_BY_GENERAL_WORDS = {
    Trouble.OVERLOADED: r"rate.?limit|overloaded|high demand|at capacity|connection ?(failed|error)"
    r"|connection refused|cannot connect|fetch failed|timed out|timeout|stream disconnected"
    r"|InternalServerError|ServiceUnavailable|BadGateway",
    Trouble.BAD_INVOCATION: r"(unknown|unexpected|unrecognized) (option|argument|configuration)"
    r"|invalid_request_error|BadRequestError|NotFoundError",
}
_STATUS = re.compile(r"status:? ([45]\d\d)\b")

_MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec"
_RESET = re.compile(
    rf"(?:try again at|resets) (?:(?P<month>{_MONTHS.replace(' ', '|')}) (?P<day>\d+)\w*,? )?"
    r"(?:(?P<year>\d{4}),? )?(?:at )?(?P<hour>\d\d?)(?::(?P<minute>\d\d))?\s?(?P<half>[ap])m"
    r"(?: \((?P<zone>[\w/+-]+)\))?",
    re.IGNORECASE,
)


def classify(message: str, status: int | None = None) -> Trouble | None:
    if status is None and (named := _STATUS.search(message)):
        status = int(named[1])
    return (
        _by_words(_BY_SPECIFIC_WORDS, message)
        or _by_status(status or 0)
        or _by_words(_BY_GENERAL_WORDS, message)
    )


def _by_words(patterns: dict[Trouble, str], message: str) -> Trouble | None:
    flags = re.IGNORECASE | re.MULTILINE
    return next(
        (kind for kind, words in patterns.items() if re.search(words, message, flags)), None
    )


def _by_status(status: int) -> Trouble | None:
    match status:
        case 401 | 403:
            return Trouble.AUTH
        case 402:
            return Trouble.NO_CREDIT
        case 400 | 404 | 422:
            return Trouble.BAD_INVOCATION
        case 413:
            return Trouble.CONTEXT
    return Trouble.OVERLOADED if status in (408, 429) or status >= 500 else None


def reset_time(message: str, now: float) -> float | None:
    """Reads "resets Jan 5, 9pm (Europe/Paris)" and "try again at 8:00 PM", which is local time."""
    found = _RESET.search(message)
    if not found:
        return None
    try:
        reset = _next_occurrence(found, now, ZoneInfo(found["zone"]) if found["zone"] else None)
    except ValueError, ZoneInfoNotFoundError:
        return None
    # The text leaves out the seconds, so a limit that still holds ends within that minute.
    return reset if reset > now else reset + 60


def _next_occurrence(found: re.Match[str], now: float, zone: tzinfo | None) -> float:
    # A time that has only just passed is not tomorrow's.
    earliest = datetime.fromtimestamp(now - 600, zone)
    hour = int(found["hour"]) % 12 + (12 if found["half"].lower() == "p" else 0)
    reset = earliest.replace(hour=hour, minute=int(found["minute"] or 0), second=0, microsecond=0)
    if found["month"]:
        month = _MONTHS.split().index(found["month"].title()) + 1
        year = int(found["year"] or earliest.year + (month < earliest.month))
        reset = reset.replace(year=year, month=month, day=int(found["day"]))
    elif reset < earliest:
        reset += timedelta(days=1)
    return reset.timestamp()
