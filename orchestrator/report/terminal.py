"""Progress on stderr: live on a terminal, plain timestamped lines off one."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from rich.console import Console, Group
from rich.live import Live
from rich.spinner import Spinner
from rich.text import Text

from orchestrator.record.model import Run
from orchestrator.record.store import Event
from orchestrator.report import facts
from orchestrator.units import counted

Listener = Callable[[Run, Event], None]
_STYLES = {"round": "bold", "warning": "yellow", "activity": "dim"}


class Screen(Console):
    """A closed pipe or a lost terminal must not stop a run."""

    def __init__(self, *, stderr: bool = False) -> None:
        super().__init__(stderr=stderr, markup=False, emoji=False, highlight=False)

    def on_broken_pipe(self) -> None:
        self.quiet = True


@contextmanager
def progress(*, quiet: bool = False, every_step: bool = False) -> Iterator[Listener]:
    """On a terminal, the agent's steps stay on screen only with `every_step`."""
    if quiet:
        yield lambda _run, _event: None
    elif not sys.stderr.isatty() or (screen := Screen(stderr=True)).is_dumb_terminal:
        yield _plain
    else:
        status = _Status()
        live = Live(status, console=screen, transient=True, refresh_per_second=6)

        def show(run: Run, event: Event) -> None:
            status.update(run, event)
            if event.kind != "activity" or every_step:
                with suppress(OSError):
                    screen.print(Text(_indented(event), style=_STYLES.get(event.kind, "")))

        live.start()
        try:
            yield show
        finally:
            with suppress(OSError):
                live.stop()


def _indented(event: Event) -> str:
    return f"  {event.text}" if event.kind == "activity" else event.text


def _plain(_run: Run, event: Event) -> None:
    moment = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(event.time))
    with suppress(OSError):
        print(moment, _indented(event), file=sys.stderr, flush=True)


class _Status:
    def __init__(self) -> None:
        self._spinner = Spinner("dots", style="green")
        self._run: Run | None = None
        self._round = "Start"
        self._doing = ""
        self._began = time.time()

    def update(self, run: Run, event: Event) -> None:
        if not self._run:
            self._began -= run.seconds
        self._run, self._doing = run, event.text
        if event.kind == "round":
            self._round, self._doing = event.text, "thinking"

    def __rich__(self) -> Group:
        doing = Text.assemble((self._round, "bold"), "  ", self._doing)
        line = Text.assemble(self._spinner.render(time.monotonic()), " ", doing)  # type: ignore[arg-type]
        figures = []
        if run := self._run:
            if run.start:
                figures.append(f"failing {facts.trend(run)}")
            if run.rounds:
                figures.append(f"{counted(run.rounds[-1].added_lines, 'line')} added")
            figures.append(facts.cost(run, max(1, int(time.time() - self._began))))
        lines = [line, Text("  " + " · ".join(figures), style="cyan")]
        for one in lines:
            one.no_wrap, one.overflow = True, "ellipsis"
        return Group(*lines)
