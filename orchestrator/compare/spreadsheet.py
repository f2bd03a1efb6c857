"""One row for each trial, as CSV."""

import csv
from collections.abc import Sequence
from typing import Any, TextIO

from orchestrator.text import one_line


def write_csv(rows: Sequence[dict[str, Any]], file: TextIO) -> None:
    file.write("\ufeff")  # without it, Excel does not read the file as UTF-8
    writer = csv.writer(file)
    writer.writerow(rows[0])
    writer.writerows([_cell(value) for value in row.values()] for row in rows)


def _cell(value: Any) -> Any:
    """A spreadsheet takes text for a formula, a number or a date by its first character."""
    if isinstance(value, bool):
        return int(value)
    if not isinstance(value, str):
        return value
    text = one_line(value, 1000)
    return f"'{text}" if text and not text[0].isalpha() else text
