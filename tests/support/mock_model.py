"""A scripted stand-in for the Anthropic Messages API and the OpenAI Responses API.

It lets the real `claude` and `codex` binaries run with no key and no network.

    with MockModel([{"say": "done"}]) as mock:
        ...  # claude: ANTHROPIC_BASE_URL=mock.url   codex: base_url=mock.url + "/v1"
        assert len(mock.requests) == 1

A script is a list of turns. Each model request uses up one turn:

    {"say": "text"}                        answer and end the turn
    {"tool": "Bash", "input": {...}}       call a tool; may be combined with "say"
    {"tool": "apply_patch", "input": "x"}  a string input is a Responses free-form tool call
    {"error": 429, "headers": {...}, "body": {...}}   an HTTP error
    {"stream_error": {...}}                HTTP 200, then this error object inside the stream
    {"hang": 60}                           send nothing for 60 s, then drop the connection
    {"hang": 60, "started": true}          the same, after the stream's first event

Optional on any turn: "repeat" (a count, or "forever"), "headers", "namespace"
(of a Responses tool) and "usage" ({"input": n, "cached": n, "output": n}, where
"input" leaves out the cached tokens). Past the last turn the answer is HTTP 400, so a
script that is too short fails at once. A CLI's own retries use up turns too.
"""

import json
import threading
import time
from collections.abc import Iterator, Sequence
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]

ACTIONS = frozenset({"say", "tool", "error", "stream_error", "hang"})
OPTIONS = frozenset({"input", "namespace", "headers", "body", "started", "repeat", "usage"})
DEFAULT_USAGE = {"input": 100, "cached": 0, "output": 20}


def error_body(message: str) -> Json:
    """An error payload that both clients can read."""
    return {"type": "error", "error": {"type": "api_error", "message": message}}


EXHAUSTED: Json = {"error": 400, "body": error_body("mock script exhausted")}


def check_script(turns: Sequence[Json]) -> None:
    """Raise ValueError for a turn that does nothing or has a misspelt key."""
    for number, turn in enumerate(turns, 1):
        if not isinstance(turn, dict) or not ACTIONS & turn.keys():
            raise ValueError(f"turn {number} needs one of {sorted(ACTIONS)}")
        if unknown := turn.keys() - ACTIONS - OPTIONS:
            raise ValueError(f"turn {number} has unknown keys {sorted(unknown)}")
        repeat = turn.get("repeat", 1)
        if repeat != "forever" and not isinstance(repeat, int):
            raise ValueError(f'turn {number}: "repeat" is a count or "forever"')


def play(turns: Sequence[Json]) -> Iterator[Json]:
    for turn in turns:
        repeat = turn.get("repeat", 1)
        while repeat == "forever":
            yield turn
        yield from [turn] * repeat


def messages_events(turn: Json, uid: str, model: str) -> Iterator[Json]:
    """One turn as Anthropic Messages stream events."""
    used = DEFAULT_USAGE | turn.get("usage", {})
    usage = {
        "input_tokens": used["input"],
        "cache_read_input_tokens": used["cached"],
        "cache_creation_input_tokens": 0,
        "output_tokens": 1,
    }
    message = {"id": f"msg_{uid}", "type": "message", "role": "assistant", "model": model}
    yield {"type": "message_start", "message": {**message, "content": [], "usage": usage}}
    if "stream_error" in turn:
        yield {"type": "error", "error": turn["stream_error"]}
        return
    blocks: list[tuple[Json, Json]] = []
    if "say" in turn:
        blocks.append(({"type": "text", "text": ""}, {"type": "text_delta", "text": turn["say"]}))
    if "tool" in turn:
        call = {"type": "tool_use", "id": f"toolu_{uid}", "name": turn["tool"], "input": {}}
        text = json.dumps(turn.get("input", {}))
        blocks.append((call, {"type": "input_json_delta", "partial_json": text}))
    for index, (block, delta) in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    stop = {"stop_reason": "tool_use" if "tool" in turn else "end_turn", "stop_sequence": None}
    yield {"type": "message_delta", "delta": stop, "usage": {"output_tokens": used["output"]}}
    yield {"type": "message_stop"}


def whole_message(events: Iterator[Json]) -> Json:
    """Fold Messages events into one reply: `claude` asks for that after a broken stream."""
    message: Json = next(events)["message"]
    for event in events:
        if event["type"] == "error":
            return event
        if event["type"] == "content_block_start":
            message["content"].append(event["content_block"])
        elif event["type"] == "content_block_delta":
            delta, block = event["delta"], message["content"][-1]
            if "text" in delta:
                block["text"] = delta["text"]
            else:
                block["input"] = json.loads(delta["partial_json"])
        elif event["type"] == "message_delta":
            message |= event["delta"]
            message["usage"] |= event["usage"]
    return message


def responses_events(turn: Json, uid: str, model: str) -> Iterator[Json]:
    """One turn as OpenAI Responses stream events."""
    response = {"id": f"resp_{uid}", "model": model}
    yield {"type": "response.created", "response": response}
    if "stream_error" in turn:
        yield {"type": "response.failed", "response": {**response, "error": turn["stream_error"]}}
        return
    items: list[Json] = []
    if "say" in turn:
        text = [{"type": "output_text", "text": turn["say"]}]
        items.append({"type": "message", "id": f"msg_{uid}", "role": "assistant", "content": text})
    if "tool" in turn:
        value = turn.get("input", {})
        call = {"call_id": f"call_{uid}", "name": turn["tool"]}
        if "namespace" in turn:
            call["namespace"] = turn["namespace"]
        if isinstance(value, str):
            items.append({"type": "custom_tool_call", **call, "input": value})
        else:
            items.append({"type": "function_call", **call, "arguments": json.dumps(value)})
    for index, item in enumerate(items):
        yield {"type": "response.output_item.done", "output_index": index, "item": item}
    used = DEFAULT_USAGE | turn.get("usage", {})
    usage = {
        "input_tokens": used["input"] + used["cached"],
        "input_tokens_details": {"cached_tokens": used["cached"]},
        "output_tokens": used["output"],
        "output_tokens_details": {"reasoning_tokens": 0},
        "total_tokens": used["input"] + used["cached"] + used["output"],
    }
    yield {"type": "response.completed", "response": {**response, "usage": usage}}


ROUTES = {"messages": messages_events, "responses": responses_events}


class Handler(BaseHTTPRequestHandler):
    server: MockModel
    protocol_version = "HTTP/1.1"

    def log_message(self, format: str, *args: Any) -> None:
        """Keep stderr quiet; MockModel.record is the log."""

    def read_request(self) -> Json:
        raw = self.rfile.read(int(self.headers.get("content-length", 0)))
        try:
            body = json.loads(raw)
        except ValueError:  # empty or compressed: the script does not depend on it
            body = None
        return {
            "method": self.command,
            "path": self.path,
            "headers": {name.lower(): value for name, value in self.headers.items()},
            "body": body if isinstance(body, dict) else {},
        }

    def do_POST(self) -> None:
        entry = self.read_request()
        body = entry["body"]
        leaf = self.path.partition("?")[0].rpartition("/")[2]
        events = ROUTES.get(leaf) if self.command == "POST" else None
        turn = self.server.record(entry, scripted=events is not None)
        try:
            if "upgrade" in self.headers:  # 426 makes Codex drop WebSockets at once
                self.send_json(426, error_body("no WebSockets here"), {})
            elif events is None:
                self.send_json(404, error_body("not served by the mock"), {})
            else:
                reply = events(turn, f"{time.time_ns():x}", body.get("model", "mock"))
                self.answer(turn, reply, stream=leaf == "responses" or bool(body.get("stream")))
        except ConnectionError:  # the client was killed or gave up
            pass

    do_GET = do_HEAD = do_POST

    def answer(self, turn: Json, events: Iterator[Json], *, stream: bool) -> None:
        headers = turn.get("headers", {})
        if "error" in turn:
            self.send_json(turn["error"], turn.get("body", error_body("mock error")), headers)
        elif "hang" not in turn and not stream:
            self.send_json(200, whole_message(events), headers)
        elif stream and ("hang" not in turn or turn.get("started")):
            self.send_head(200, {"content-type": "text/event-stream", **headers})
            for event in events:
                self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())
                if "hang" in turn:
                    break
        self.server.closing.wait(turn.get("hang", 0))

    def send_head(self, status: int, headers: Json) -> None:
        self.send_response(status)
        for name, value in {"connection": "close", **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()

    def send_json(self, status: int, body: Json, headers: Json) -> None:
        data = json.dumps(body).encode()
        base = {"content-type": "application/json", "content-length": len(data)}
        self.send_head(status, {**base, **headers})
        if self.command != "HEAD":
            self.wfile.write(data)


class MockModel(ThreadingHTTPServer):
    """Serves `turns` on 127.0.0.1 for the length of a `with` block.

    `requests` holds the method, path, headers and body of every request.
    """

    handler: type[Handler] = Handler

    def __init__(self, turns: Sequence[Json]) -> None:
        check_script(turns)
        self.requests: list[Json] = []
        self.closing = threading.Event()
        self._turns = play(turns)
        self._lock = threading.Lock()
        super().__init__(("127.0.0.1", 0), self.handler)

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.server_address[1]}"

    @property
    def asked(self) -> list[Json]:
        """The requests that took a turn."""
        return [request for request in self.requests if request["scripted"]]

    @property
    def seen(self) -> str:
        """All that the model was sent, as JSON."""
        return json.dumps([request["body"] for request in self.asked])

    def record(self, entry: Json, *, scripted: bool) -> Json:
        """Log a request and, if it is a model request, hand out the next turn."""
        with self._lock:
            self.requests.append(entry | {"scripted": scripted})
            return next(self._turns, EXHAUSTED) if scripted else {}

    def __enter__(self) -> MockModel:
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.closing.set()
        self.shutdown()
        self.server_close()
