"""What the agent is told. Each part has a share of the 64 KB, however long the run."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from orchestrator.findings import Finding, Kind
from orchestrator.gate.feedback import describe
from orchestrator.record.model import Round, Run
from orchestrator.text import MAX_TASK_BYTES, clipped, one_line, printable
from orchestrator.units import some

MAX_PROMPT_BYTES = 63_000
MEMORY_FILES = ("AGENTS.md", "CLAUDE.md", "memory/pitfalls.md")

REPAIR = "The project's checks are failing. Find the cause and repair it."
RULES = """\
- Run the check yourself, and keep working until it passes. It is run again after your turn, \
and only that result counts.
- Fix the code, never the check. Changes to existing tests, their data, gate scripts and tool \
settings are put back. Do not skip tests, silence tools or special-case test inputs. \
New tests are welcome.
- Make the smallest change that does the job. Do not commit. Files that git ignores are not kept.
- If you cannot go on (a test contradicts the task, or something is missing), stop, and end your \
answer with a line that starts with `BLOCKED:` and gives the reason."""
_BLOCKED = re.compile(r"^[ \t>*_#`-]*BLOCKED[*_]*:[*_]*(.*)$", re.MULTILINE)


def blocked_reason(last_words: str) -> str | None:
    found = _BLOCKED.findall(last_words)
    return (one_line(found[-1]) or "it gave no reason") if found else None


@dataclass(frozen=True)
class Phase:
    """The wording of a round that is one step of a longer job."""

    name: str = ""
    goal: str = ""
    rules: str = RULES
    check: str = "These must all pass, in this order:"
    about: tuple[str, str] = ("", "")  # the title and text of a further section


def section(title: str, body: str, max_bytes: int) -> str:
    return f"# {title}\n{clipped(body.strip(), max_bytes)}\n\n" if body.strip() else ""


def round_prompt(
    run: Run,
    start: Round,
    current: Round,
    memory: str,
    phase: Phase | None = None,
) -> str:
    """`current` is the work that the agent finds in the workspace."""
    phase = phase or Phase()
    commands = "\n".join(f"    {command}" for command in run.gate)
    head = section(f"Phase: {phase.name}", phase.goal, 500)
    head += section("Task", run.task or REPAIR, MAX_TASK_BYTES + 1000)
    head += section("Advice from the user, newest first", "\n\n".join(run.advice[::-1]), 6000)
    head += section("The check", f"{phase.check}\n\n{commands}", 3000)
    head += section("Rules", phase.rules, 3000)
    head += section("Take note", _told(run, current), 4000)
    room = MAX_PROMPT_BYTES - len(head.encode()) - 400
    failures = _failures(run, start, current, phase, room * 2 // 5)
    head += section("What fails now", failures, room // 2)
    head += section("Earlier rounds, newest first", _history(run, current), room // 5)
    head += section(*phase.about, room // 5)
    room = MAX_PROMPT_BYTES - len(head.encode()) - 100
    return printable(head + section("Project notes", memory, room))


def _told(run: Run, current: Round) -> str:
    findings = [*current.findings, *run.findings]
    lines = [f"- {_worded(finding)}" for finding in dict.fromkeys(findings)]
    if current.doubts:
        lines.insert(0, "The check passes, but the change is not accepted. Make it a real fix:")
    return "\n".join(lines)


def _worded(finding: Finding) -> str:
    denied = finding.kind is Kind.DENIED_COMMAND
    return f"You may not run `{finding.reason}`" if denied else str(finding)


def _failures(run: Run, start: Round, current: Round, phase: Phase, limit: int) -> str:
    if current.verdict.green:
        unchanged = current.tree == start.tree and not phase.name
        return "Nothing, but the task is not done: no file has changed yet." if unchanged else ""
    before = [start, *(one for one in run.rounds if start.number < one.number < current.number)][-1]
    text = describe(current.verdict, None if current is start else before.verdict, limit)
    if produced := current.verdict.last.produced:
        text += f"\n\nThe check wrote these files; look at them: {', '.join(produced)}"
    if run.task and not (start.verdict.green or phase.name):
        names = some(start.verdict.failing_names, 20) or start.verdict.headline
        text += f"\n\nFailing before the task began, and to be fixed too: {one_line(names, 800)}"
    return text


def _history(run: Run, current: Round) -> str:
    lines = list(reversed(run.handovers))
    if current.number > len(run.rounds):
        lines.insert(0, f"The last turn was cut short. It had changed {some(current.changed)}.")
    for one in reversed(run.rounds):
        changed = some(one.changed, 8) or "nothing"
        said = f" It said: {one_line(one.last_words[-300:])}" if one.last_words.strip() else ""
        cut = f" The agent {one.unfinished}." if one.unfinished else ""
        lines.append(
            f"Round {one.number} changed {changed}. Then: {one.verdict.headline}.{cut}{said}"
        )
    return "\n".join(f"- {line}" for line in lines)


def project_memory(folders: Sequence[Path]) -> str:
    notes: dict[str, str] = {}
    for path in (folder / name for folder in dict.fromkeys(folders) for name in MEMORY_FILES):
        with suppress(OSError), path.open(encoding="utf-8-sig", errors="replace") as file:
            notes.setdefault(file.read(MAX_PROMPT_BYTES).strip(), path.name)
    notes.pop("", None)
    # The shortest first, so that a long one cannot push the others out.
    return "\n\n".join(f"## {notes[text]}\n{text}" for text in sorted(notes, key=len))
