"""Reads Claude Code's `stream-json` events."""

from adapters.base import Request, Trouble
from adapters.events import Event
from adapters.reader import EventReader

_EDIT_TOOLS = ("Edit", "Write", "MultiEdit", "NotebookEdit")
_BY_CODE = {
    "usage_limit_reached": Trouble.USAGE_LIMIT,
    "prompt_too_long": Trouble.CONTEXT,
    "error_max_budget_usd": Trouble.BUDGET,
    "error_max_turns": Trouble.STEP_CAP,
    "authentication_failed": Trouble.AUTH,
    "billing_error": Trouble.NO_CREDIT,
    "model_not_found": Trouble.BAD_INVOCATION,
    "server_error": Trouble.OVERLOADED,
}
_USAGE = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens", "output_tokens")
_MODEL_USAGE = ("inputTokens", "cacheReadInputTokens", "cacheCreationInputTokens", "outputTokens")


class ClaudeEvents(EventReader):
    def __init__(self, request: Request) -> None:
        super().__init__(request)
        self._error_code = ""
        self._cwd: str | None = None
        self._counted_message: str | None = None

    def read(self, event: Event) -> str | None:
        match event:
            case {"type": "system", "subtype": "init", "model": str(model)}:
                self.model, self._cwd = model, event.get("cwd")
            case {"type": "system", "subtype": "api_retry"}:
                # This is the verdict if the CLI is ended before it gives up.
                self.fail(f"request failed: {event['error']}", event.get("error_status") or 503)
                return f"{self.detail}; retrying"
            case {"type": "rate_limit_event", "rate_limit_info": limit}:
                spent = limit["status"] == "rejected" and not limit.get("isUsingOverage")
                self.resets_at = float(limit["resetsAt"]) if spent else None
            case {"type": "assistant", "error": str(code)}:
                self._error_code = code
            case {"type": "assistant", "message": message}:
                return self._reply(message)
            case {"type": "user", "message": {"content": list(blocks)}}:
                self._tool_results(blocks, event.get("tool_result_meta") or [])
            case {"type": "result"}:
                self._result(event)
        return None

    def _reply(self, message: Event) -> str | None:
        self.recover()
        self._error_code = ""
        # A lower bound, for a call that ends with no result. Each block repeats the usage.
        if "usage" in message and message.get("id") != self._counted_message:
            self._counted_message = message.get("id")
            self.tokens = (self.tokens or 0) + _total(message["usage"], _USAGE)
        activity = None
        for block in message["content"]:
            match block:
                case {"type": "text", "text": str(text)}:
                    activity = self.say(text)
                case {"type": "tool_use", "name": tool, "input": arguments}:
                    activity = self.call_started(block["id"], tool, self._target(arguments))
        return activity

    def _target(self, arguments: Event) -> str:
        if path := arguments.get("file_path") or arguments.get("notebook_path"):
            # A wrapper, such as a container, may show the CLI its folder under another name.
            return str(path).removeprefix(f"{self._cwd}/")
        return str(arguments.get("command") or arguments.get("pattern") or "")

    def _tool_results(self, blocks: list[Event], notes: list[Event]) -> None:
        refused = {note["id"] for note in notes if note.get("refused_by")}
        for block in blocks:
            if block.get("is_error"):
                self._failed(block["tool_use_id"], denied=block["tool_use_id"] in refused)
            elif "tool_use_id" in block:
                self.call_ended(block["tool_use_id"])

    def _failed(self, call_id: str, *, denied: bool) -> None:
        tool, target = self.call_ended(call_id)
        if tool in _EDIT_TOOLS:
            self.refusals.write(target, denied=denied)
        elif tool == "Bash" and denied:
            self.refusals.command(target)

    def _result(self, result: Event) -> None:
        self.has_result = True
        self._judge(result)
        if (cost := result.get("total_cost_usd")) is not None:
            self.cost_usd = float(cost)
        if models := result.get("modelUsage"):  # unlike `usage`, it covers the whole call
            self.tokens = sum(_total(usage, _MODEL_USAGE) for usage in models.values())
        elif "usage" in result:
            self.tokens = _total(result["usage"], _USAGE)
        # Versions that mark no refusal in the stream still list them here.
        touched = [
            name
            for denial in result.get("permission_denials", [])
            if (
                name := self._listed_denial(denial["tool_name"], self._target(denial["tool_input"]))
            )
        ]
        for name in touched[len(self.refusals.edits) :]:
            self.refusals.touch(name)

    def _listed_denial(self, tool: str, target: str) -> str | None:
        if tool == "Bash":
            self.refusals.command(target)
        return self.refusals.protected_name(target) if tool in _EDIT_TOOLS else None

    def _judge(self, result: Event) -> None:
        text = result.get("result") or ""
        if not result.get("is_error"):
            self.recover()
            self.say(text or self.last_words)
            return
        codes = [result.get(key) for key in ("api_error", "terminal_reason", "subtype")]
        known = next((_BY_CODE[c] for c in [*codes, self._error_code] if c in _BY_CODE), None)
        if self.resets_at and self._error_code == "rate_limit":
            known = Trouble.USAGE_LIMIT
        elif not known and result.get("subtype") != "success":  # not an error of the API
            started = result.get("num_turns") or result.get("terminal_reason")
            known = self.trouble or (Trouble.CRASHED if started else Trouble.BAD_INVOCATION)
        message = text or "; ".join(result.get("errors", [])) or str(result.get("subtype"))
        self.fail(message, result.get("api_error_status"), known)


def _total(usage: Event, keys: tuple[str, ...]) -> int:
    return sum(int(usage.get(key) or 0) for key in keys)
