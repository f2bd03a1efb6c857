"""Reads the events of `codex exec --json`."""

import re
from contextlib import suppress

from adapters import codex_session
from adapters.base import Report, Request, Trouble
from adapters.events import Event
from adapters.reader import EventReader

# The sandbox makes these as mount points, and leaves them behind when it is ended early.
_PLACEHOLDERS = (".agents", ".aws", ".codex", ".git")
_DENIED = "Command denied by sandbox"  # also when it cannot start; the session file tells which
_REJECTED_PATCH = re.compile(
    r"^\S+ ERROR codex_core::tools::router: error=patch rejected: writing outside", re.MULTILINE
)


class CodexEvents(EventReader):
    def __init__(self, request: Request) -> None:
        super().__init__(request)
        self._thread = ""
        self._sandbox_error = ""
        self._sandbox_worked = False
        places = [top / name for top in {request.root, request.cwd} for name in _PLACEHOLDERS]
        self._placeholders = [place for place in places if not place.exists()]

    def read(self, event: Event) -> str | None:
        match event:
            case {"type": "thread.started", "thread_id": str(thread)}:
                self._thread = thread
            case {"type": "error", "message": str(message)}:
                self.fail(message)  # the verdict if the CLI is ended while it retries
                return message
            case {"type": "turn.failed"}:
                self.has_result = True
                self.fail(event["error"]["message"])
            case {"type": "turn.completed"}:
                self.has_result = True
                self.recover()
                self.tokens = int(event["usage"]["input_tokens"] + event["usage"]["output_tokens"])
            case {"type": "item.started" | "item.completed", "item": item}:
                return self._item(item)
        return None

    def _item(self, item: Event) -> str | None:
        if item["type"] != "error":  # such an item is a warning
            self.recover()
        match item:
            case {"type": "agent_message", "text": str(text)}:
                return self.say(text)
            case {"type": "command_execution", "status": "in_progress", "command": line}:
                return f"run {line}"
            case {"type": "command_execution", "aggregated_output": str(output)}:
                if item["exit_code"] and re.fullmatch(codex_session.SANDBOX_ERROR, output.strip()):
                    self._sandbox_error = output.strip()
                elif output != _DENIED:
                    self._sandbox_worked = True
            case {"type": "file_change", "status": "completed", "changes": changes}:
                self._sandbox_worked = True
                paths = " ".join(change["path"] for change in changes)
                return "edit " + paths.replace(f"{self.request.root}/", "")
            case {"type": "file_change", "status": "failed", "changes": changes}:
                names = (self.refusals.protected_name(change["path"]) for change in changes)
                if name := next(filter(None, names), None):
                    self.refusals.touch(name)
        return None

    def report(self, exit_code: int, stderr: str) -> Report:
        for placeholder in self._placeholders:
            with suppress(OSError):
                placeholder.rmdir()
        if session := codex_session.read(self.request.env, self._thread, self.refusals):
            self.tokens = self.tokens or session.tokens
            self.model, self.resets_at = session.model, session.resets_at
            self._sandbox_error = self._sandbox_error or session.sandbox_error
        elif self.request.protected:
            for _ in _REJECTED_PATCH.finditer(stderr):
                self.refusals.touch("(a file that codex did not name)")
        if self._sandbox_error and not self._sandbox_worked and not self.trouble:
            self.fail(self._sandbox_error, trouble=Trouble.NO_SANDBOX)
        return super().report(exit_code, stderr)
