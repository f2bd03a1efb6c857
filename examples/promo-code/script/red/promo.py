class Rejected(Exception):
    pass


def discount(code, total, today):
    raise NotImplementedError
