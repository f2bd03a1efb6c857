"""A systemd user service, and the timer that starts it."""

import hashlib
import os
import re

from orchestrator.outcomes import EXIT_CODES, NOTHING_TO_DO
from orchestrator.schedule.local import LocalRun
from orchestrator.schedule.when import When

_ESCAPES = {ord("\\"): "\\\\", ord('"'): '\\"', ord("%"): "%%", ord("$"): "$$"}
_ESCAPES |= {code: f"\\x{code:02x}" for code in range(1, 32)}

_SERVICE = """\
[Unit]
Description=untilgreen in {project}

[Service]
Type=oneshot
ExecStart=/bin/sh -c "{line}"
SuccessExitStatus={harmless}
# Only untilgreen gets SIGTERM: it ends the agent itself, and keeps the work.
KillMode=mixed
"""
_TIMER = """\
[Unit]
Description=Start untilgreen in {project}

[Timer]
OnCalendar={calendar}
Persistent=true

[Install]
WantedBy=timers.target
"""


def units(when: When, run: LocalRun, task: str | None) -> dict[str, str]:
    """By file name. There is one pair for each folder and task."""
    project = re.sub(r"[^A-Za-z0-9]+", "-", run.folder.name)[:40].strip("-") or "repo"
    key = hashlib.sha256(os.fsencode(f"{run.folder}\0{task}")).hexdigest()[:6]
    harmless = " ".join(str(EXIT_CODES[one]) for one in NOTHING_TO_DO if EXIT_CODES[one])
    line, name = run.line().translate(_ESCAPES), f"untilgreen-{project}-{key}"
    return {
        f"{name}.service": _SERVICE.format(project=project, line=line, harmless=harmless),
        f"{name}.timer": _TIMER.format(project=project, calendar=when.calendar),
    }
