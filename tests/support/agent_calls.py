"""Calls an adapter the way the loop does, without the loop."""

import os
import subprocess
import tempfile
from pathlib import Path

from adapters.base import Mode, Request


def request_in(folder, files=None, prompt="Repair it.", **fields):
    """A request whose workspace, `folder`/work, holds `files`."""
    root = folder / "work"
    root.mkdir(exist_ok=True)
    for name, text in (files or {}).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    prompt_file = folder / "prompt.md"
    prompt_file.write_text(prompt)
    defaults = {
        "mode": Mode.EDIT,
        "root": root,
        "cwd": root,
        "scratch": Path(tempfile.mkdtemp(prefix="scratch-", dir=folder)),
        "prompt_file": prompt_file,
        "env": {"PATH": os.defpath, "HOME": str(folder / "home")},
    }
    return Request(**defaults | fields)


def replay(adapter, request, stdout, exit_code=0, stderr=""):
    """The report on this output, and the activities shown on the way."""
    transcript = adapter.transcript(request)
    shown = [activity for line in stdout.split("\n") if (activity := transcript.feed(line))]
    return transcript.report(exit_code, stderr), shown


def call(adapter, request):
    command = adapter.command(request)
    with request.prompt_file.open() as prompt:
        done = subprocess.run(
            command.argv,
            stdin=prompt,
            cwd=request.cwd,
            env={**request.env, **command.env},
            capture_output=True,
            text=True,
            timeout=180,
        )
    return replay(adapter, request, done.stdout.removesuffix("\n"), done.returncode, done.stderr)
