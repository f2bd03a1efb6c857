from datetime import date


class Rejected(Exception):
    pass


def discount(code, total, today):
    codes = {"SAVE10": (10, 0, date(2030, 12, 31)), "BIG25": (25, 10000, date(2030, 6, 30))}
    row = codes.get(code.strip().upper())
    if not row:
        raise Rejected("unknown code")
    if today > row[2]:
        raise Rejected("expired")
    if total < row[1]:
        raise Rejected("total too low")
    return total * row[0] // 100
