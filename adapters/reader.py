"""The state that is kept while a CLI's JSON events are read, and the report drawn from it."""

import os
import time
from abc import ABC, abstractmethod

from adapters.base import Report, Request, Trouble
from adapters.events import Event, brief, exit_detail, parse, unknown_shapes_ignored, words_limit
from adapters.failures import classify, reset_time
from adapters.shell import Output

MOST_KEPT = 200  # of anything that an agent can repeat without end
_LONGEST_ERROR = 2000


class Refusals:
    """Tells refused edits of protected files from everything else that was refused."""

    def __init__(self, request: Request) -> None:
        self._request = request
        self._protected = set(request.protected)
        self.edits: list[str] = []
        self.commands: list[str] = []

    def protected_name(self, path: str) -> str | None:
        root = self._request.root
        given = os.path.join(self._request.cwd, path)
        names = (
            os.path.relpath(given, root),
            os.path.relpath(os.path.realpath(given), root.resolve()),
        )
        return next((name for name in names if name in self._protected), None)

    def touch(self, name: str) -> None:
        if len(self.edits) < MOST_KEPT:
            self.edits.append(name)

    def write(self, path: str, *, denied: bool = True) -> None:
        """A write that failed. On a protected file any failure counts, whatever stopped it."""
        if name := self.protected_name(path):
            self.touch(name)
        elif denied:
            self.command(f"write {path.removeprefix(f'{self._request.root}/')}")

    def patch(self, paths: list[str]) -> None:
        """A refused patch is one attempt, however many files it names."""
        self.write(next(filter(self.protected_name, paths), paths[0]))

    def command(self, line: str) -> None:
        if brief(line) not in self.commands and len(self.commands) < MOST_KEPT:
            self.commands.append(brief(line))


class EventReader(ABC):
    def __init__(self, request: Request) -> None:
        self.request = request
        self.refusals = Refusals(request)
        self.has_result = False
        self.trouble: Trouble | None = None
        self.detail = ""
        self.last_words = ""
        self.cost_usd: float | None = None
        self.tokens: int | None = None
        self.resets_at: float | None = None
        self.model: str | None = None
        self._calls: dict[str, tuple[str, str]] = {}
        self._has_events = False
        self._plain = Output(request.mode)

    @abstractmethod
    def read(self, event: Event) -> str | None:
        """Take an event; return what the agent is doing, if new."""

    def feed(self, line: str) -> str | None:
        event = parse(line)
        if not event:
            self._plain.feed(line)
            return None
        self._has_events = True
        with unknown_shapes_ignored():
            return brief(self.read(event) or "") or None
        return None

    def say(self, text: object) -> str:
        self.last_words = str(text)[-words_limit(self.request.mode) :]
        return self.last_words

    def fail(
        self, message: object, status: int | None = None, trouble: Trouble | None = None
    ) -> None:
        self.detail = str(message)[:_LONGEST_ERROR]
        kind = classify(self.detail, status)
        if kind is Trouble.BAD_INVOCATION and (self.tokens or self.last_words):
            kind = None  # the model has answered, so the next conversation may well succeed
        self.trouble = trouble or kind or Trouble.CRASHED

    def recover(self) -> None:
        self.trouble, self.detail = None, ""

    def call_started(self, call_id: str, tool: str, target: str) -> str:
        if len(self._calls) >= MOST_KEPT:
            del self._calls[next(iter(self._calls))]
        self._calls[call_id] = (tool, target[:4096])
        return f"{tool} {target.removeprefix(f'{self.request.root}/')}"

    def call_ended(self, call_id: str) -> tuple[str, str]:
        """The call's tool and its path or command; both empty for an unknown call."""
        return self._calls.pop(call_id, ("", ""))

    def report(self, exit_code: int, stderr: str) -> Report:
        if not self.has_result and not self.trouble:
            self._explain_missing_result(exit_code, stderr)
        resets_at = None
        if self.trouble is Trouble.USAGE_LIMIT:
            resets_at = self.resets_at or reset_time(self.detail, time.time())
        return Report(
            trouble=self.trouble,
            detail=self.detail,
            last_words=self.last_words,
            cost_usd=self.cost_usd,
            tokens=self.tokens,
            refused_edits=self.refusals.edits,
            denied_commands=self.refusals.commands,
            resets_at=resets_at,
            model=self.model,
        )

    def _explain_missing_result(self, exit_code: int, stderr: str) -> None:
        text = self._plain.text.strip()
        if self._has_events or not 0 <= exit_code < 128:
            self.fail(exit_detail(exit_code, stderr), trouble=Trouble.CRASHED)
        elif exit_code == 0 and text:  # the user's own arguments asked for plain text
            self.say(text)
        elif exit_code in (126, 127):  # such as a launcher that cannot find node
            self.fail(exit_detail(exit_code, stderr), trouble=Trouble.MISSING)
        else:
            # No model has spoken yet, so these are the CLI's own reasons for not starting.
            words = f"{stderr}\n{text}".strip()[-_LONGEST_ERROR:]
            refused = Trouble.BAD_INVOCATION if words and exit_code else Trouble.CRASHED
            self.fail(words or exit_detail(exit_code, ""), trouble=classify(words) or refused)
