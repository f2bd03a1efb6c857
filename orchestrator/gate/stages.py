"""Runs a gate's stages in order, and stops at the first red one."""

import glob
import os
import re
import shlex
import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from orchestrator import process
from orchestrator.gate.narrow.command import Command
from orchestrator.gate.readers import read_output
from orchestrator.gate.scripts import Excused, excused_by
from orchestrator.gate.verdict import StageResult, Verdict
from orchestrator.sandbox import Sandbox
from orchestrator.settings import Stage
from orchestrator.text import ends_of
from orchestrator.units import duration

LOG_END_BYTES = 250_000
MAX_PRODUCED_FILES = 20
MAX_PRODUCED_BYTES = 20_000_000
# Filters that read all their input and then succeed, which hides the failure before them.
_PASSIVE_PIPE = re.compile(r"(?<!\|)\|&?\s*(?:tee|cat|tail|sed|awk|cut|sort|tr|ts|less|more)\b")
_DECIDING_PIPE = re.compile(r"\b(?:head|e?grep|rg|diff|yes)\b")
_PYTHON_RUNNER = r"python[\d.]* -m (pytest|unittest)|((?<!.)|bin/|(uv|poetry) run )pytest"


@dataclass
class Gate:
    stages: Sequence[Stage]
    cwd: Path
    env: Mapping[str, str]
    timeout: float
    scratch: Path  # for whole output, which may be large and may hold secrets
    logs: Path  # for the ends of it, and for produced files
    mask: Callable[[str], str]
    sandbox: Sandbox | None = None
    watch: Callable[[], str | None] = lambda: None
    on_stage: Callable[[str], None] = lambda _name: None
    runs: int = 0
    seconds: float = 0

    def __post_init__(self) -> None:
        # From the scripts as they are at the start, so that no agent can add an excuse.
        self._excused = {stage.run: excused_by(stage.run, self.cwd) for stage in self.stages}

    def run(self, first_try: Callable[[Stage], StageResult | None] = lambda _: None) -> Verdict:
        """`first_try` may show a stage to be red at less cost than running it."""
        results = []
        for stage in self.stages:
            results.append(first_try(stage) or self.run_stage(stage))
            if results[-1].objection:
                break
        return Verdict(tuple(results))

    def run_stage(self, stage: Stage, env: Mapping[str, str] | None = None) -> StageResult:
        process.raise_if_interrupted()
        self.on_stage(stage.label)
        self.runs += 1
        output = self.scratch / "gate-output"
        timeout = stage.timeout or self.timeout
        earlier = self._found([*stage.produces, *stage.junit])
        pipefail = _PASSIVE_PIPE.search(stage.run) and not _DECIDING_PIPE.search(stage.run)
        argv = process.shell(stage.run, self.env, *(("-o", "pipefail") if pipefail else ()))
        exit_ = process.run(
            self.sandbox.for_gate(argv) if self.sandbox else argv,
            cwd=self.cwd,
            env={**self.env, **(env or {})},
            stdout=output,
            timeout=timeout,
            watch=self.watch,
        )
        self.seconds += exit_.seconds
        process.raise_if_interrupted()

        def fresh(globs: Sequence[str]) -> list[str]:
            return [path for path, at in self._found(globs).items() if earlier.get(path) != at]

        reports = [self.cwd / path for path in fresh(stage.junit)]
        runner, excused = _sole_runner(stage.run), self._excused.get(stage.run, Excused.NOTHING)
        reading = read_output(output, exit_.code, stage.pattern, reports, runner, excused)
        objection = reading.objection(exit_.code)
        if exit_.ended:
            reading = replace(reading, partial=True)
            after = f" after {duration(timeout)}" if exit_.ended == process.TIMED_OUT else ""
            objection = exit_.ended + after
        elif stage.junit and not reports and not objection:
            objection = f"it wrote no report at {', '.join(stage.junit)}"
        produced = tuple(fresh(stage.produces)[:MAX_PRODUCED_FILES])
        log = self._keep(output, produced)
        return StageResult(
            stage.label, stage.run, exit_.code, exit_.seconds, reading, objection, log, produced
        )

    def _found(self, globs: Sequence[str]) -> dict[str, int]:
        paths = (
            path for one in globs for path in glob.glob(one, root_dir=self.cwd, recursive=True)
        )
        files = [path for path in sorted(paths) if (self.cwd / path).is_file()]
        return {path: (self.cwd / path).stat().st_ctime_ns for path in files}

    def _keep(self, output: Path, produced: Sequence[str]) -> str:
        log = self.logs / f"gate-{self.runs}.log"
        log.write_text(self.mask(ends_of(output, LOG_END_BYTES)), encoding="utf-8")
        output.unlink()
        for path in produced:
            source, kept = self.cwd / path, kept_file(log, path)
            if source.stat().st_size <= MAX_PRODUCED_BYTES and not source.is_symlink():
                kept.parent.mkdir(parents=True, exist_ok=True)
                kept.write_bytes(os.fsencode(self.mask(os.fsdecode(source.read_bytes()))))
        return str(log)

    def missing_program(self) -> tuple[Stage, str] | None:
        """A later stage's program that is not on PATH; a red start would never get that far."""
        for stage in self.stages[1:]:
            word = stage.run.split()[0]
            if word == shlex.quote(word) and "=" not in word and not self._can_start(word):
                return stage, word
        return None

    def _can_start(self, word: str) -> bool:
        if "/" in word:  # an earlier stage may build a program, but not a script
            return (self.cwd / word).exists() or not re.search(r"\.(?:sh|py)$|^/|venv/", word)
        if shutil.which(word, path=self.env.get("PATH")):
            return True
        argv = process.shell(f"command -v {word}", self.env)
        lookup = self.scratch / "lookup"
        return not process.run(argv, cwd=self.cwd, env=self.env, stdout=lookup, timeout=10).code


def _sole_runner(line: str) -> str:
    """These two let prints stand outside their own report, where they look like another tool's."""
    command = Command.parse(line, Path(), _PYTHON_RUNNER)
    return os.path.basename(command.program[-1]) if command else ""


def kept_file(log: Path, produced: str) -> Path:
    """Where a stage's produced file is kept as evidence."""
    parts = [part for part in Path(produced).parts if part not in ("/", "..")]
    return log.with_suffix("").joinpath(*parts)
