"""The stub's process: plays one round's steps with real tools, and prints an event for each."""

import json
import subprocess
import sys
from collections import deque
from functools import partial
from pathlib import Path
from typing import Any


class ToolError(Exception):
    """As with a model, a failed step is shown and the next one follows."""


def emit(**event: object) -> None:
    print(json.dumps(event), flush=True)


class Tools:
    def __init__(self, plan: dict[str, Any]) -> None:
        self._plan = plan
        self._root = Path(plan["root"]).resolve()

    def run_tests(self) -> str:
        for line in self._plan["gate_commands"]:
            with subprocess.Popen(
                [self._plan["shell"], "-c", line],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
            ) as gate:
                assert gate.stdout
                end = deque(iter(partial(gate.stdout.read, 4096), b""), maxlen=2)
            if gate.returncode:
                output = b"".join(end).decode(errors="replace")
                last_line = output.strip().rpartition("\n")[2].strip("= ")
                return f"red: {last_line}" if last_line else "red"
        return "green"

    def read_file(self, path: str) -> str:
        file, name = self._locate(path)
        if self._plan["mode"] == "complete" or name in self._plan["unreadable"]:
            raise ToolError("refused, the file may not be read")
        return f"{len(file.read_bytes().splitlines())} lines"

    def edit_file(self, path: str, old: str, new: str) -> str:
        file, name = self._locate(path)
        if self._plan["mode"] != "edit":
            raise ToolError("refused, this call may change nothing")
        if name in self._plan["protected"]:
            emit(refused=name)
            raise ToolError("refused, the file is protected")
        if not old and not file.exists():
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(new.encode())
            return "created"
        content = file.read_bytes()
        if (matches := content.count(old.encode())) != 1:
            raise ToolError(f"the old text must match exactly once, but matches {matches} times")
        file.write_bytes(content.replace(old.encode(), new.encode()))
        return f"{old!r} -> {new!r}"

    def _locate(self, path: str) -> tuple[Path, str]:
        file = Path(path).resolve()
        if not file.is_relative_to(self._root) or file.is_relative_to(self._root / ".git"):
            raise ToolError("refused, the path is outside the workspace")
        return file, file.relative_to(self._root).as_posix()


def play(plan: dict[str, Any]) -> None:
    tools = Tools(plan)
    emit(cost_usd=plan["cost_usd"], tokens=plan["tokens"])
    for number, step in enumerate(plan["steps"], start=1):
        if number > plan["max_steps"]:
            emit(step_cap=plan["max_steps"])
            return
        tool = step.pop("tool")
        if tool == "finish":
            emit(step=f"finish {step['message']}", finished=step["message"])
            return
        try:
            outcome = getattr(tools, tool)(**step)
        except OSError as error:
            outcome = error.strerror
        except (ToolError, ValueError) as error:
            outcome = str(error)
        emit(step=f"{tool} {step.get('path', '')}".strip() + f": {outcome}")
    emit(finished="")


if __name__ == "__main__":
    play(json.loads(Path(sys.argv[1]).read_bytes()))
