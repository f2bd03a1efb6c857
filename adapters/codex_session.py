"""Reads Codex's session file for what its events leave out.

Those are the model, what was refused, a sandbox that cannot start, the exact end of a usage limit,
and the tokens of a call that failed or was ended early.
"""

import json
import re
from collections import deque
from collections.abc import Mapping
from functools import partial

from adapters.codex_config import config_folder
from adapters.events import Event, parse, patched_paths, unknown_shapes_ignored
from adapters.reader import MOST_KEPT, Refusals

SANDBOX_ERROR = r"(?:bwrap|sandbox-exec|error building bubblewrap command): [^\n\\]{1,500}"
_LONGEST_LINE = 4_000_000
_PATCH_REJECTED = re.compile(r"^(Script error:\n)?patch rejected: ", re.MULTILINE)
_WRITE_REFUSED = re.compile(r"Read-only file system|Operation not permitted|resource busy")
_SANDBOX_ERROR = re.compile(rf'(?:Output:\n|"output":")({SANDBOX_ERROR})(?:\n?\Z|\\n")')
_COMMAND = re.compile(r"""cmd["']?\s*:\s*("(?:\\.|[^"\\])*")""")


class Session:
    def __init__(self, refusals: Refusals) -> None:
        self.tokens: int | None = None
        self.model: str | None = None
        self.resets_at: float | None = None
        self.sandbox_error = ""
        self._refusals = refusals
        self._calls: deque[tuple[str, list[str], str]] = deque(maxlen=MOST_KEPT)

    def read(self, entry: Event) -> None:
        match entry.get("payload"):
            case {"model": str(model)} if entry.get("type") == "turn_context":
                self.model = model
            case {"type": "token_count"}:
                self._count(entry["payload"])
            case {"type": "custom_tool_call", "call_id": call_id, "input": str(text)} | {
                "type": "function_call",
                "call_id": call_id,
                "arguments": str(text),
            }:
                line = _COMMAND.search(text)
                self._calls.append((call_id, patched_paths(text), line[1] if line else ""))
            case {"call_id": call_id, "output": output}:
                for known_id, paths, quoted_line in self._calls:
                    if known_id == call_id:
                        self._outcome(paths, quoted_line, _text(output))

    def _count(self, count: Event) -> None:
        match count.get("info"):
            case {"total_token_usage": {"total_tokens": int(tokens)}}:
                self.tokens = tokens
        ends = []
        for window in (count.get("rate_limits") or {}).values():
            match window:
                case {"used_percent": int(used) | float(used), "resets_at": int(end)} if (
                    used >= 100
                ):
                    ends.append(end)
        self.resets_at = max(ends, default=None)

    def _outcome(self, paths: list[str], quoted_line: str, output: str) -> None:
        if broken := _SANDBOX_ERROR.search(output):
            self.sandbox_error = broken[1]
        elif paths and _PATCH_REJECTED.search(output):
            self._refusals.patch(paths)
        elif quoted_line and _WRITE_REFUSED.search(output):
            try:
                self._refusals.command(json.loads(quoted_line))
            except ValueError:  # an escape that only JavaScript has
                self._refusals.command(quoted_line)


def _text(output: str | list[Event]) -> str:
    return output if isinstance(output, str) else "\n".join(p.get("text", "") for p in output)


def read(env: Mapping[str, str], thread: str, refusals: Refusals) -> Session | None:
    if not re.fullmatch(r"[\w-]+", thread):
        return None
    file = next(config_folder(env).glob(f"sessions/*/*/*/rollout-*-{thread}.jsonl"), None)
    if not file:
        return None
    session = Session(refusals)
    with file.open(encoding="utf-8", errors="replace") as lines:
        for line in iter(partial(lines.readline, _LONGEST_LINE), ""):
            with unknown_shapes_ignored():
                session.read(parse(line))
    return session
