"""A comparison as one self-contained HTML page."""

import re
from collections.abc import Iterator
from typing import Any, TextIO

from orchestrator.compare.figures import figures, percent
from orchestrator.compare.model import Slot, Trial
from orchestrator.compare.store import Comparison
from orchestrator.report import html, patch

MAX_DIFF_LINES = 60_000  # on the whole page
_LINES_OF_A_TRIAL = (40, 1500)
_PREFIXES = re.compile(r'^(diff --git "?)a/(.* "?)b/', re.MULTILINE)


def write_page(comparison: Comparison, summary: dict[str, Any], file: TextIO) -> None:
    agents = summary["agents"]
    grid: dict[str, dict[str, list[dict[str, Any]]]] = {
        task.name: {agent.name: [] for agent in comparison.plan.agents}
        for task in comparison.plan.tasks
    }
    for row in summary["results"]:
        grid[row["task"]][row["agent"]].append(row)
    price = "mean_cost_usd"
    if all(agent[price] is None for agent in agents):
        price = "median_seconds"
    pieces = html.stream(
        "compare.html",
        summary=summary,
        figures=[figures(agent) for agent in agents],
        percent=percent,
        price=price,
        grid=grid,
        trials=_trials(comparison),
    )
    file.writelines(pieces)


def _trials(comparison: Comparison) -> Iterator[tuple[Slot, Trial, patch.Diff]]:
    least, most = _LINES_OF_A_TRIAL
    lines = min(most, max(least, MAX_DIFF_LINES // comparison.plan.size))
    for slot, trial in comparison.trials():
        if trial:
            path = comparison.patch_file(slot)
            text = path.read_bytes().decode(errors="replace") if path.exists() else ""
            text = _PREFIXES.sub(r"\1\2", text).replace("\nGIT binary patch\n", "\nBinary\n")
            yield slot, trial, patch.parse(text, lines)
