"""A scripted stand-in for a model. It costs nothing; its "model" is the path of a script."""

import json
import sys
from collections.abc import Sequence
from dataclasses import replace

from adapters import stub_script
from adapters.base import Command, Mode, Report, Request, Trouble
from adapters.events import brief, exit_detail, parse
from adapters.shell import payer, probes, shell, state_paths

__all__ = ["payer", "probes", "state_paths"]  # like a plain command, it has none of these

PROGRAM = sys.executable
REPORTS_COST = True
STREAMS = False  # silent for as long as the tests run
CREDENTIALS: Sequence[str] = ()


def command(request: Request) -> Command:
    script = stub_script.load(request.model)
    plan = script.round(request.round).model_dump() | {
        "max_steps": script.max_steps,
        "mode": request.mode,
        "root": str(request.root),
        "protected": list(request.protected),
        "unreadable": list(request.unreadable),
        "shell": shell(request.env),
        "gate_commands": list(request.gate_commands) if request.mode is Mode.EDIT else [],
    }
    plan_file = request.scratch / "plan.json"
    plan_file.write_text(json.dumps(plan))
    # -I, because the project may have an `adapters` package of its own.
    return Command([PROGRAM, "-I", "-m", "adapters.stub_program", str(plan_file)])


class Steps:
    def __init__(self) -> None:
        self.has_result = False
        self._report = Report()

    def feed(self, line: str) -> str | None:
        event = parse(line)
        report = self._report
        match event:
            case {"cost_usd": cost, "tokens": tokens}:
                report = replace(report, cost_usd=cost, tokens=tokens)
            case {"refused": path}:
                report = replace(report, refused_edits=[*report.refused_edits, path])
            case {"step_cap": cap}:
                report = replace(report, trouble=Trouble.STEP_CAP, detail=f"took {cap} steps")
                self.has_result = True
            case {"finished": words}:
                report = replace(report, last_words=words)
                self.has_result = True
        self._report = report
        return brief(event.get("step", "")) or None

    def report(self, exit_code: int, stderr: str) -> Report:
        if self.has_result:
            return self._report
        return replace(self._report, trouble=Trouble.CRASHED, detail=exit_detail(exit_code, stderr))


def transcript(request: Request) -> Steps:
    return Steps()
