"""A crontab line."""

import os
import shlex
from collections.abc import Iterable
from dataclasses import replace

from orchestrator.outcomes import CannotProceed
from orchestrator.schedule.local import LocalRun, search_path
from orchestrator.schedule.when import When

MAX_COMMAND_BYTES = 990  # Vixie cron, as on Debian and macOS, takes no more than 1,000


def entry(when: When, run: LocalRun, programs: Iterable[str]) -> str:
    """If the line is too long, PATH keeps only the folders of `programs`."""
    command = run.line(_quote)
    if len(os.fsencode(command)) > MAX_COMMAND_BYTES:
        command = replace(run, env={**run.env, "PATH": search_path(programs)}).line(_quote)
    if "\n" in command or len(os.fsencode(command)) > MAX_COMMAND_BYTES:
        raise CannotProceed(
            f"Cron takes one line of at most {MAX_COMMAND_BYTES} bytes, and this does not fit.",
            "Move the task to a --task-file and the options to untilgreen.toml, or use --systemd.",
        )
    return f"{when.cron} {command}\n"


def _quote(word: str) -> str:
    """Cron ends a command at a bare %, and some crons read two backslashes as one."""
    parts = (shlex.quote(part).replace("\\", "\\''") if part else "" for part in word.split("%"))
    return "\\%".join(parts) or "''"
