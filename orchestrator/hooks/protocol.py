"""What Claude Code and Codex send to a hook, and the replies that both understand.

Replies are JSON with exit 0. Exit 2 would also block, so no error of ours may use it.
"""

import json
import os
from collections.abc import Mapping
from typing import Any, NamedTuple, TextIO

from orchestrator.outcomes import CannotProceed
from orchestrator.text import printable

Flags = Mapping[str, Any]
Reply = dict[str, Any]


class Event(NamedTuple):
    session: str
    cwd: str
    transcript: str
    tool: str
    tool_input: dict[str, Any]
    last_words: str
    was_sent_back: bool  # by any Stop hook, since the last prompt


def read_event(stream: TextIO) -> Event:
    try:
        sent = None if stream.isatty() else json.loads(stream.buffer.read())
    except ValueError, RecursionError:
        sent = None
    if not isinstance(sent, dict):
        raise CannotProceed(
            "This hook needs a JSON object on standard input, as an agent's CLI sends it.",
            "Set it up with `untilgreen hook install`; `untilgreen gate` runs the gate by hand.",
        )
    tool_input = sent.get("tool_input")
    return Event(
        session=str(sent.get("session_id") or "unnamed"),
        cwd=os.path.realpath(str(sent.get("cwd") or os.curdir)),
        transcript=str(sent.get("transcript_path") or ""),
        tool=str(sent.get("tool_name") or ""),
        tool_input=tool_input if isinstance(tool_input, dict) else {},
        last_words=str(sent.get("last_assistant_message") or ""),
        was_sent_back=bool(sent.get("stop_hook_active")),
    )


def refuse_call(reason: str) -> Reply:
    decision = {"permissionDecision": "deny", "permissionDecisionReason": printable(reason)}
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **decision}}


def send_back(reason: str) -> Reply:
    return {"decision": "block", "reason": printable(reason)}


def tell_user(message: str) -> Reply:
    return {"systemMessage": printable(f"untilgreen: {message}")}
