from analyze import analyze


def test_readings():
    assert analyze([3, 9, 4]) == {"peak": 9, "count": 3, "total": 16}


def test_negative_readings():
    assert analyze([-5, -2]) == {"peak": -2, "count": 2, "total": -7}


def test_no_readings():
    assert analyze([]) == {"peak": None, "count": 0, "total": 0}
