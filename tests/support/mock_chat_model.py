"""The scripted model of `mock_model`, speaking OpenAI chat completions and Gemini's API.

Its turns are "say", "tool" with "input", and "error". Each uses 100 input and 20 output tokens.
"""

import json
import time

from tests.support.mock_model import Handler, MockModel, error_body


def gemini_reply(turn):
    parts = [{"text": turn["say"]}] if "say" in turn else []
    if "tool" in turn:
        parts.append({"functionCall": {"name": turn["tool"], "args": turn["input"]}})
    candidate = {"index": 0, "content": {"role": "model", "parts": parts}, "finishReason": "STOP"}
    usage = {"promptTokenCount": 100, "candidatesTokenCount": 20, "totalTokenCount": 120}
    return [{"candidates": [candidate], "usageMetadata": usage}]


def chat_reply(turn, stream):
    uid = f"{time.time_ns():x}"
    message = {"role": "assistant", "content": turn.get("say")}
    if "tool" in turn:
        function = {"name": turn["tool"], "arguments": json.dumps(turn["input"])}
        message["tool_calls"] = [{"index": 0, "id": uid, "type": "function", "function": function}]
    end = {"index": 0, "finish_reason": "tool_calls" if "tool" in turn else "stop"}
    usage = {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120}
    head = {"id": uid, "object": "chat.completion", "created": 1, "model": "mock"}
    if not stream:
        return [head | {"choices": [end | {"message": message}], "usage": usage}]
    head["object"] += ".chunk"
    return [
        head | {"choices": [{"index": 0, "delta": message, "finish_reason": None}]},
        head | {"choices": [end | {"delta": {}}]},
        head | {"choices": [], "usage": usage},
    ]


class ChatHandler(Handler):
    def do_POST(self):
        request = self.read_request()
        route = self.path.partition("?")[0]
        gemini = route.endswith((":generateContent", ":streamGenerateContent"))
        scripted = gemini or route.endswith("/chat/completions")
        turn = self.server.record(request, scripted=scripted) or {"error": 404}
        if "error" in turn:
            self.send_json(turn["error"], turn.get("body", error_body("mock error")), {})
            return
        stream = ":stream" in route or request["body"].get("stream")
        chunks = gemini_reply(turn) if gemini else chat_reply(turn, stream)
        if not stream:
            self.send_json(200, chunks[0], {})
            return
        self.send_head(200, {"content-type": "text/event-stream"})
        for data in [*map(json.dumps, chunks), *([] if gemini else ["[DONE]"])]:
            self.wfile.write(f"data: {data}\n\n".encode())


class MockChatModel(MockModel):
    handler = ChatHandler
