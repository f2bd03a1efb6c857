"""One call of an agent: start it, follow its output, end it, and count what it cost."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

from adapters.base import Mode, Report, Request, Transcript, Trouble, Unsupported
from orchestrator import process
from orchestrator.agents.roster import Agent
from orchestrator.outcomes import CannotProceed
from orchestrator.record.store import Record
from orchestrator.sandbox import Sandbox
from orchestrator.settings import Settings
from orchestrator.text import ends_of, one_line
from orchestrator.units import duration

MAX_LINE_BYTES = 8_000_000
LOG_END_BYTES = 250_000
LINGER_SECONDS = 3
MAX_ACTIVITIES = 300  # lines shown for one call, after which it is one a second
_LINGERED, _SILENT = "lingered after its result", "fell silent"


@dataclass(frozen=True)
class Turn:
    agent: str
    report: Report
    seconds: float
    unfinished: str | None  # completes "the agent ..."


@dataclass
class Caller:
    settings: Settings
    record: Record
    root: Path
    cwd: Path
    env: Mapping[str, str]
    scratch: Path
    gate_commands: Sequence[str]
    sandbox: Sandbox | None
    watch: Callable[[], str | None]

    def call(
        self,
        agent: Agent,
        prompt: str,
        mode: Mode = Mode.EDIT,
        protected: Sequence[str] = (),
        unreadable: Sequence[str] = (),
    ) -> Turn:
        process.raise_if_interrupted()
        run = self.record.run
        if not agent.is_installed:
            report = Report(Trouble.MISSING, f"`{agent.adapter.PROGRAM}` is not on PATH")
            return Turn(agent.name, report, 0, "could not start")
        with TemporaryDirectory(dir=self.scratch, ignore_cleanup_errors=True) as folder:
            request = Request(
                mode=mode,
                root=self.root,
                cwd=self.cwd,
                scratch=Path(folder, "agent"),
                prompt_file=Path(folder, "prompt.md"),
                env=self.env,
                round=len(run.rounds) + 1,
                model=agent.model,
                args=agent.args,
                protected=protected,
                unreadable=unreadable,
                gate_commands=self.gate_commands,
                extra_commands=self.settings.allow_commands,
                max_cost_usd=self.settings.cost_cap - (run.cost_usd or 0),
            )
            request.scratch.mkdir()
            request.prompt_file.write_text(self.record.secrets.mask(prompt), "utf-8", "replace")
            turn = self._run(agent, request, Path(folder, "stdout"), Path(folder, "stderr"))
        if turn.report.trouble is Trouble.MISSING:
            run.agent_calls -= 1
        self.record.save()
        return turn

    def _run(self, agent: Agent, request: Request, stdout: Path, stderr: Path) -> Turn:
        try:
            command = agent.adapter.command(request)
        except Unsupported as error:
            raise CannotProceed(str(error), "Correct that, then `untilgreen resume`.") from None
        argv = command.argv
        if self.sandbox:
            state = [request.scratch, *agent.adapter.state_paths(self.env)]
            argv = self.sandbox.for_agent(argv, state)
        self.record.run.agent_calls += 1
        self.record.save()
        self._keep(request.prompt_file, "prompt.md")
        transcript = agent.adapter.transcript(request)
        idle = self.settings.idle_timeout
        watched = agent.adapter.STREAMS or "idle_timeout" in self.settings.model_fields_set
        stdout.touch()
        with stdout.open("rb") as output:
            follower = _Follower(output, transcript, self.record, idle if watched else None)
            exit_ = process.run(
                argv,
                cwd=self.cwd,
                env={**self.env, "UNTILGREEN_ROUND": str(request.round), **command.env},
                stdin=request.prompt_file,
                stdout=stdout,
                stderr=stderr,
                timeout=self.settings.round_timeout,
                watch=lambda: self.watch() or follower.watch(),
                stop_signal=command.stop_signal,
            )
            follower.drain()
        ended = None if exit_.ended == _LINGERED else exit_.ended
        code = 0 if exit_.ended == _LINGERED else exit_.code
        report = self._counted(agent, transcript.report(code, ends_of(stderr, 50_000)))
        self._keep(stdout, "stdout.log")
        self._keep(stderr, "stderr.log")
        return Turn(agent.name, report, exit_.seconds, self._unfinished(ended, report))

    def _counted(self, agent: Agent, report: Report) -> Report:
        run = self.record.run
        if report.cost_usd is None and report.tokens and agent.usd_per_million_tokens:
            report = replace(report, cost_usd=report.tokens * agent.usd_per_million_tokens / 1e6)
        run.cost_usd = total(run.cost_usd, report.cost_usd)
        run.tokens = total(run.tokens, report.tokens)
        if report.model:
            run.models[agent.name] = report.model
        return report

    def _unfinished(self, ended: str | None, report: Report) -> str | None:
        if ended == process.TIMED_OUT:
            return f"timed out after {duration(self.settings.round_timeout)}"
        if ended == _SILENT:
            return f"was silent for {duration(self.settings.idle_timeout)}"
        if ended:
            return f"was ended ({ended})"
        if report.trouble:
            return f"stopped early ({one_line(report.detail, 160) or report.trouble})"
        return None

    def _keep(self, path: Path, name: str) -> None:
        if text := self.record.secrets.mask(ends_of(path, LOG_END_BYTES)):
            kept = self.record.folder / f"call-{self.record.run.agent_calls}-{name}"
            kept.write_text(text, encoding="utf-8")


def total[Number: (int, float)](*amounts: Number | None) -> Number | None:
    """None only when no amount is known."""
    known = [amount for amount in amounts if amount is not None]
    return round(sum(known[1:], known[0]), 9) if known else None


class _Follower:
    """Feeds a growing file to a transcript, and notices silence and lingering."""

    def __init__(
        self, output: BinaryIO, transcript: Transcript, record: Record, idle: float | None
    ) -> None:
        self._output, self._transcript, self._record, self._idle = output, transcript, record, idle
        self._pending = b""
        self._heard = self._said = time.monotonic()
        self._result_at: float | None = None
        self._shown = 0

    def watch(self) -> str | None:
        began = time.monotonic()
        while self._read() and time.monotonic() - began < 0.1:
            pass
        now = time.monotonic()
        if self._transcript.has_result:
            self._result_at = self._result_at or now
            return _LINGERED if now - self._result_at > LINGER_SECONDS else None
        self._result_at = None
        return _SILENT if self._idle and now - self._heard > self._idle else None

    def drain(self) -> None:
        while self._read():
            pass
        if self._pending:
            self._feed(self._pending)

    def _read(self) -> bool:
        if not (chunk := self._output.read(1 << 20)):
            return False
        self._heard = time.monotonic()
        *lines, rest = chunk.split(b"\n")
        for line in lines:
            self._feed(self._pending + line)
            self._pending = b""
        if len(self._pending) < MAX_LINE_BYTES:
            self._pending += rest
        return True

    def _feed(self, line: bytes) -> None:
        activity = self._transcript.feed(line.decode(errors="replace"))
        if activity and (self._shown < MAX_ACTIVITIES or self._heard - self._said > 1):
            self._shown, self._said = self._shown + 1, self._heard
            self._record.say(activity, "activity")
