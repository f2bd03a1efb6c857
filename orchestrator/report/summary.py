"""The short summary at the end of a run, with the gate's own output as evidence."""

import re
from contextlib import suppress

from rich.text import Text

from orchestrator.gate.verdict import StageResult
from orchestrator.record.model import Run
from orchestrator.report import facts
from orchestrator.report.terminal import Screen
from orchestrator.text import one_line, printable

EVIDENCE_LINES = 12
MAX_FINDINGS = 12
_PASSES = re.compile(r"\b[1-9]\d* (?:passed|passing)\b|\bpass [1-9]")


def print_summary(run: Run, *, live: bool = False, details: bool = False) -> None:
    lines = [*(_rounds(run) if details else ()), *_evidence(run), *_conclusion(run, live, details)]
    with suppress(OSError):
        Screen().print(Text("\n").join(lines), soft_wrap=True)


def _rounds(run: Run) -> list[Text]:
    lines = [_row("Task", one_line(run.task))] if run.task else []
    for one in run.rounds:
        lines.append(Text.assemble((f"Round {one.number}", "bold"), f"  {one_line(one.agent)}"))
        lines.append(_row("  changed", one_line(", ".join(one.changed), 400) or "nothing"))
        if said := one_line(one.last_words[-300:]):
            lines.append(_row("  said", said))
        lines.append(_row("  gate", one_line(one.verdict.headline)))
    return lines


def _evidence(run: Run) -> list[Text]:
    if not (shown := run.evidence):
        return []
    verdict = shown.verdict
    when = f"after round {shown.number}" if shown.number else "at the start"
    lines = [Text(), Text(f"The gate {when}", style="bold")]
    for stage in verdict.stages:
        lines += stage_lines(stage, EVIDENCE_LINES if stage.objection else 3)
    return lines


def stage_lines(stage: StageResult, most: int) -> list[Text]:
    output = [line for line in printable(stage.reading.tail).splitlines() if line.strip()]
    if not (stage.objection or any(map(_PASSES.search, output[-most:]))):
        # Node ends on its timings, and cargo on the doc-tests, of which there may be none.
        output = [line for line in output if _PASSES.search(line)] or output
    lines = [Text(f"  $ {one_line(stage.command)}", style="red" if stage.objection else "green")]
    lines += [Text(f"  {line[:200]}", style="dim") for line in output[-most:]]
    if stage.produced:
        folder = stage.log.removesuffix(".log")
        lines.append(Text(one_line(f"kept in {folder}: {', '.join(stage.produced)}", 600)))
    return lines


def _conclusion(run: Run, live: bool, details: bool) -> list[Text]:
    state = facts.state(run, live).replace("_", " ").upper()
    colour = "green" if facts.is_good(run) else "yellow" if live else "red"
    reason = facts.reason(run, live)
    lines = [Text(), Text.assemble((state, f"bold {colour}"), "  ", printable(reason))]
    found = facts.findings(run)
    if len(found) > MAX_FINDINGS and not details:
        found[MAX_FINDINGS:] = [f"and {len(found) - MAX_FINDINGS} more in `untilgreen show`"]
    rows = [
        ("Failing", facts.trend(run) if run.rounds else None),
        ("Cost", facts.cost(run)),
        ("Work", facts.whereabouts(run)),
        ("Pull request", run.pull_request),
        *(("Noted", one_line(text, 600)) for text in found),
        ("Run", run.id),
        ("Next", facts.next_step(run, live)),
    ]
    return lines + [_row(label, value) for label, value in rows if value]


def _row(label: str, value: str) -> Text:
    return Text.assemble((f"{label:<9} ", "bold"), printable(value))
