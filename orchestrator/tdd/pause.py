"""Shows a person the red tests, and takes their answer."""

import os
from contextlib import suppress
from pathlib import Path

from rich.text import Text

from orchestrator.git import Repo
from orchestrator.record.model import Run
from orchestrator.report.terminal import Screen
from orchestrator.secrets import Secrets
from orchestrator.tdd.edits import edits_to
from orchestrator.tdd.state import State, Step
from orchestrator.text import one_line, printable
from orchestrator.units import counted
from orchestrator.workspace.trees import Trees

MAX_LINES_SHOWN = 400
MAX_FAILURES_SHOWN = 50
_STYLES = {"+": "green", "-": "red", "@": "dim"}


def show_tests(run: Run, *, stderr: bool) -> None:
    red = State.of(run).tests
    reading = red.verdict.last.reading
    lines = [Text("The tests and their stubs", style="bold"), *_patch(run, red.tree), Text()]
    count = counted(reading.failing, "test") + " failing" if reading.failing else ""
    passing = f", {reading.passed:,} passing" if count and reading.passed is not None else ""
    lines.append(Text(one_line(count + passing or red.verdict.headline), style="bold"))
    for failure in reading.failures[:MAX_FAILURES_SHOWN]:
        name = (one_line(failure.name), "red")
        lines.append(Text.assemble("  ", name, "  ", one_line(failure.message, 160)))
    with suppress(OSError):
        Screen(stderr=stderr).print(Text("\n").join(lines), soft_wrap=True)


def _patch(run: Run, tree: str) -> list[Text]:
    repo = Repo.find(Path.cwd())
    patch = Trees(repo.git).patch(str(run.base), tree).decode(errors="replace")
    text = printable(Secrets(os.environ, [repo.root, repo.cwd]).mask(patch))
    noise = ("diff --git ", "index ", "new file mode ", "--- a/", "--- /dev/null")
    rows = [row for row in text.splitlines() if not row.startswith(noise)]
    lines = [Text(row[:500], style=_STYLES.get(row[:1], "")) for row in rows[:MAX_LINES_SHOWN]]
    if len(rows) > MAX_LINES_SHOWN:
        lines.append(Text(f"{len(rows) - MAX_LINES_SHOWN:,} more lines are in `untilgreen diff`."))
    return lines


def answer(repo: Repo, run: Run, *, send_back: bool) -> list[str]:
    """Set the run up to go on, with the person's edits; return the paths of those."""
    state, trees = State.of(run), Trees(repo.git)
    red = state.tests
    # Later, the checkout's source may hold an unfinished implementation.
    if edits := edits_to(repo, run, red.tree, stubs_too=state.step is Step.PAUSE):
        red.tree = trees.edit(red.tree, edits)
        red.commit = trees.commit(red.tree, "The tests, as a person edited them", red.commit)
        repo.git("update-ref", f"{run.refs}/edited-{red.commit[:12]}", red.commit)
    state.step = Step.RED if send_back else Step.APPROVED
    red.number = len(run.rounds)
    run.extra, run.latest, run.result, run.applied = state.model_dump(), red.commit, None, False
    return list(edits)
