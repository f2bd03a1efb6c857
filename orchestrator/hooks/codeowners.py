"""A few CODEOWNERS patterns that cover the protected files."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath

_TEST_NAME = re.compile(r"(test_).+(\.\w+)|.+([._-](?:test|spec)\.\w+)")


def patterns(protected: Iterable[str], files: Iterable[str]) -> list[str]:
    wanted = set(protected)
    mixed = {str(folder) for path in set(files) - wanted for folder in PurePosixPath(path).parents}
    return sorted({_pattern(PurePosixPath(path), mixed) for path in wanted})


def _pattern(path: PurePosixPath, mixed: set[str]) -> str:
    for folder in map(str, reversed(path.parents[:-1])):
        if folder not in mixed:
            return _escaped(f"/{folder}/")
    if named := _TEST_NAME.fullmatch(path.name):
        return f"{named[1] or ''}*{named[2] or named[3]}"
    return _escaped(f"/{path}")


def _escaped(path: str) -> str:
    """CODEOWNERS has no escape but for a space, so `?` stands in for other special characters."""
    return re.sub(r"[\[\]\\#*\t\r\n]", "?", path).replace(" ", "\\ ")
