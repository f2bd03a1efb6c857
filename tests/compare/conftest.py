import pytest


@pytest.fixture
def shop(make_project):
    """Red until the file `bugs` says 0. One round is enough to tell."""
    settings = 'gate = "sh scripts/verify.sh"\nmax_rounds = 1\n'
    files = {"bugs": "1\n", "scripts/verify.sh": "grep -qx 0 bugs\n", "untilgreen.toml": settings}
    return make_project(files, "shop")
