import json
import subprocess

import pytest


class Chat:
    """Calls the hooks as an agent's CLI does."""

    def __init__(self, project, *args, session="one", cwd="", env=None):
        self.project, self.args, self.env = project, args, env
        self.fields = {"session_id": session, "cwd": str(project.root / cwd)}

    def hook(self, action, **fields):
        process = self.project.start(
            "hook", action, *self.args, stdin=subprocess.PIPE, env=self.env
        )
        stdout, stderr = process.communicate(json.dumps(self.fields | fields), timeout=120)
        assert process.returncode == 0, stderr
        return json.loads(stdout or "{}")

    def prompt(self):
        return self.hook("start")

    def stop(self, **fields):
        return self.hook("stop", **fields)

    def refusal(self, tool, **tool_input):
        reply = self.hook("pre-tool-use", tool_name=tool, tool_input=tool_input)
        return reply and reply["hookSpecificOutput"]["permissionDecisionReason"]


@pytest.fixture
def chat():
    return Chat
