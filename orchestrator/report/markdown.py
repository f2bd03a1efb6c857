"""A run as Markdown, for a file or a pull request. Text of others never becomes markup."""

import re
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from orchestrator.record.model import Round, Run
from orchestrator.report import facts
from orchestrator.report.patch import Diff
from orchestrator.report.story import Story
from orchestrator.text import clipped, one_line, printable
from orchestrator.units import counted, dollars, duration

MAX_PULL_REQUEST_BYTES = 60_000  # GitHub refuses a body of more than 65,536 characters
_MARKUP = re.compile(r"[\\`*\[\]<>|~&]|\$(?!\d)|(?<![^\W_])_|_(?![^\W_])|^[#+=-]")
# GitHub would notify a user, close an issue or make a link, whatever the escapes.
_ACTIVE = re.compile(r"(\S*(?:@\w|#\d|://|www\.|GH-\d)\S*)", re.IGNORECASE)


def report(story: Story) -> str:
    return "\n\n".join(_report(story)) + "\n"


def _report(story: Story) -> Iterator[str]:
    run = story.run
    yield f"# {facts.heading(run, story.live)}"
    yield _prose(facts.reason(run, story.live))
    if step := facts.next_step(run, story.live):
        yield f"**Next:** {_prose(step)}"
    yield _figures(run, ("Work", facts.whereabouts(run)), ("Pull request", run.pull_request))
    yield from _evidence(run)
    if run.work():
        yield from ("## The change", _diff(story.diff, f"untilgreen diff {run.id}"))
    for one, change in story.rounds:
        yield f"## Round {one.number}: {_prose(one.verdict.headline)}"
        if one.last_words.strip():
            yield from ("The agent's last words:", _fenced(one.last_words))
        yield _diff(change, f"git diff {one.from_tree[:12]} {one.tree[:12]}")


def pull_request(run: Run) -> str:
    """`run` must be masked. The page has the diff already, and the reader has no record."""
    opening = "untilgreen ran a coding agent until the project's checks passed."
    blocks, room = [], MAX_PULL_REQUEST_BYTES
    for block in (opening, _figures(run), *_evidence(run)):
        if (room := room - len(block.encode()) - 2) < 0:
            blocks.append(f"The rest is in `untilgreen report {run.id}`.")
            break
        blocks.append(block)
    return "\n\n".join(blocks) + "\n"


def _figures(run: Run, *more: tuple[str, str | None]) -> str:
    rows = (("Failing", facts.trend(run)), ("Cost", facts.cost(run)), *more, ("Run", run.id))
    return "\n".join(f"- **{label}:** {_prose(value)}" for label, value in rows if value)


def _evidence(run: Run) -> Iterator[str]:
    if run.task:
        yield from ("## Task", _fenced(clipped(run.task, 10_000)))
    if found := facts.findings(run):
        rest = [f"and {len(found) - 30} more in `untilgreen show`"] if found[30:] else []
        yield from ("## Findings", "\n".join(f"- {_prose(line)}" for line in found[:30] + rest))
    if (shown := run.evidence) and shown.number:
        yield from _gate(shown, f"after round {shown.number}")
    if run.start:
        yield from _gate(run.start, "at the start")
    if run.rounds:
        head = "| Round | Agent | Failing | Lines added | Time | Cost |\n|--:|---|--:|--:|--:|--:|"
        yield from ("## By round", "\n".join([head, *map(_row, run.rounds)]))


def _gate(one: Round, when: str) -> Iterator[str]:
    yield f"## The gate {when}"
    for stage in one.verdict.stages:
        result = _prose(stage.objection or "green")
        yield f"{_code(one_line(stage.command))}: {result} ({facts.stage_figures(stage)})"
        if failures := (*stage.reading.load_errors, *stage.reading.failures)[:20]:
            yield "\n".join(
                f"- {_code(one_line(failure.name))} {_prose(failure.message)}".rstrip()
                for failure in failures
            )
        if stage.reading.tail.strip():
            yield _fenced(stage.reading.tail)


def _row(one: Round) -> str:
    cost = "unknown" if one.tokens is None else counted(one.tokens, "token")
    cells = (
        *(str(one.number), one.agent, facts.failing(one), f"{one.added_lines:,}"),
        duration(one.agent_seconds + one.gate_seconds),
        cost if one.cost_usd is None else dollars(one.cost_usd),
    )
    return "| " + " | ".join(_prose(cell.replace("|", "/")) for cell in cells) + " |"


def _diff(diff: Diff | None, whole: str) -> str:
    if not (diff and diff.files):
        return "No file changed." if diff else "Git no longer has this change."
    blocks = []
    for file in diff.files:
        note = f", {_prose(file.note)}" if file.note else ""
        blocks.append(f"{_code(file.path)} (+{file.added:,} -{file.removed:,}{note})")
        rest = [f"[{counted(file.left_out, 'more line')}]"] if file.left_out else []
        if file.lines:
            blocks.append(_fenced("\n".join([line.text for line in file.lines] + rest), "diff"))
    if diff.is_cut:
        files = counted(diff.file_count, "file")
        blocks.append(f"This is a part of a change to {files}. `{whole}` prints all of it.")
    return "\n\n".join(blocks)


def _prose(text: str) -> str:
    """A sentence in which only `code` keeps its meaning."""
    pieces = []
    for outer, part in enumerate(facts.split_code(one_line(text, 600))):
        inner = ["", part] if outer % 2 else _ACTIVE.split(part)
        pieces += [(index % 2, piece) for index, piece in enumerate(inner) if piece]
    # Two code spans that touch would read as a longer run of backticks.
    joined = (
        (code, "".join(one[1] for one in run)) for code, run in groupby(pieces, itemgetter(0))
    )
    escaped = (_code(part) if code else _MARKUP.sub(r"\\\g<0>", part) for code, part in joined)
    return "".join(escaped)


def _code(text: str) -> str:
    ticks = _ticks(text, 1)
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`"


def _fenced(text: str, language: str = "text") -> str:
    text = printable(text).strip("\n")
    return f"{_ticks(text, 3)}{language}\n{text}\n{_ticks(text, 3)}"


def _ticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
