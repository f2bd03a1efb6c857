"""These events follow Cursor's documentation. None comes from a run."""

import json

from adapters import cursor
from adapters.base import Trouble
from tests.support.agent_calls import replay, request_in
from tests.support.real_agents import write


def tool_call(tool, arguments, result):
    call = {"type": "tool_call", "call_id": "1"}
    return [
        call | {"subtype": "started", "tool_call": {tool: {"args": arguments}}},
        call | {"subtype": "completed", "tool_call": {tool: {"result": {result: {}}}}},
    ]


def test_a_round_is_read(tmp_path):
    events = [
        *tool_call("editToolCall", {"path": "test.py"}, "rejected"),
        *tool_call("editToolCall", {"path": "calc.py"}, "success"),
        *tool_call("shellToolCall", {"command": "git push"}, "rejected"),
        {"type": "assistant", "message": {"content": [{"type": "text", "text": "Done."}]}},
        {"type": "result", "is_error": False, "result": "Looking.Done."},
    ]
    request = request_in(tmp_path, protected=["test.py"])
    report, _ = replay(cursor, request, "\n".join(map(json.dumps, events)))
    assert (report.trouble, report.last_words, report.tokens) == (None, "Done.", None)
    assert (report.refused_edits, report.denied_commands) == (["test.py"], ["git push"])


def test_a_failure_is_read_from_stderr(tmp_path):
    started = '{"type": "system", "subtype": "init"}'
    report, _ = replay(cursor, request_in(tmp_path), started, 1, "Authentication required")
    assert report.trouble is Trouble.AUTH


def test_the_users_rules_are_replaced_and_the_rest_is_kept(tmp_path):
    own = {"version": 1, "model": "mine", "permissions": {"allow": ["Shell(rm)"]}}
    write(tmp_path / "home/.cursor/cli-config.json", json.dumps(own))
    gates = ["pytest -q", "python -m mypy ."]
    request = request_in(tmp_path, protected=["test.py"], gate_commands=gates)
    assert cursor.command(request).env["CURSOR_CONFIG_DIR"] == str(request.scratch)
    config = json.loads((request.scratch / "cli-config.json").read_text())
    assert config["model"] == "mine"
    assert [rule for rule in config["permissions"]["allow"] if "Shell" in rule] == ["Shell(pytest)"]
    assert config["permissions"]["deny"] == [f"Write({request.root}/test.py)"]
