from datetime import date
from typing import NamedTuple


class Rejected(Exception):
    pass


class Promo(NamedTuple):
    percent: int
    least_total: int
    last_day: date


PROMOS = {
    "SAVE10": Promo(10, 0, date(2030, 12, 31)),
    "BIG25": Promo(25, 10000, date(2030, 6, 30)),
}


def discount(code, total, today):
    promo = PROMOS.get(code.strip().upper())
    if not promo:
        raise Rejected("unknown code")
    if today > promo.last_day:
        raise Rejected("expired")
    if total < promo.least_total:
        raise Rejected("total too low")
    return total * promo.percent // 100
