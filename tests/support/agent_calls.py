"""Calls an adapter the way the loop does, without the loop."""

import os
import signal
import subprocess
import tempfile
import threading
import time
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


def call(adapter, request, stop_at=None):
    """Like `replay`, from a real process. It is stopped once an activity holds `stop_at`."""
    command = adapter.command(request)
    transcript = adapter.transcript(request)
    shown = []
    with (
        request.prompt_file.open() as prompt,
        tempfile.TemporaryFile("w+") as stderr,
        subprocess.Popen(
            command.argv,
            stdin=prompt,
            stdout=subprocess.PIPE,
            stderr=stderr,
            cwd=request.cwd,
            env={**request.env, **command.env},
            text=True,
            start_new_session=True,
        ) as process,
    ):
        watchdog = threading.Timer(180, os.killpg, [process.pid, signal.SIGKILL])
        watchdog.daemon = True
        watchdog.start()
        for line in process.stdout:
            if activity := transcript.feed(line.removesuffix("\n")):
                shown.append(activity)
                if stop_at and stop_at in activity:
                    time.sleep(0.5)  # lets the tool start
                    process.send_signal(command.stop_signal)
        exit_code = process.wait()
        watchdog.cancel()
        stderr.seek(0)
        return transcript.report(exit_code, stderr.read()), shown


def failing_probes(adapter, env):
    def passes(probe):
        done = subprocess.run(probe.argv, env=env, cwd=env["HOME"], capture_output=True, text=True)
        return done.returncode == 0 and all(t in done.stdout + done.stderr for t in probe.expect)

    return [probe.name for probe in adapter.probes(env) if not passes(probe)]
