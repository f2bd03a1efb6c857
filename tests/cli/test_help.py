"""Help, completion and colour."""

import os
import pty
import subprocess
from contextlib import suppress

import pytest

from tests.support.project import bugs


def test_help_lists_the_commands_and_a_misspelt_one_gets_a_suggestion(counter):
    assert "  resume " in counter.untilgreen("--help").stdout
    assert "examples:" in counter.untilgreen("help", "run").stdout
    done = counter.untilgreen("rnu")
    assert done.returncode == 64 and "`run`" in done.stderr


def test_bash_completes_commands_and_options(counter):
    script = counter.untilgreen("completion", "bash").stdout

    def offered(*words):
        ask = f"COMP_WORDS=(untilgreen {' '.join(words)}); COMP_CWORD={len(words)}"
        lines = f'{script}\n{ask}\n_shtab_untilgreen\necho "${{COMPREPLY[@]}}"'
        done = subprocess.run(["bash"], input=lines, text=True, capture_output=True)
        return done.stdout.split()

    assert offered("res") == ["resume"]
    assert offered("run", "--max-r") == ["--max-rounds"]


@pytest.mark.parametrize("no_color", ["", "1"])
def test_a_narrow_terminal_shows_the_live_state(counter, no_color):
    ours, theirs = pty.openpty()
    env = {"TERM": "xterm", "COLUMNS": "50", "NO_COLOR": no_color}
    agent = counter.agent(*bugs(2), "echo Reading; sleep 1; echo 0 > bugs")
    run = counter.start("run", *agent, env=env, stdout=theirs, stderr=theirs)
    os.close(theirs)
    shown = b""
    with suppress(OSError), open(ours, "rb", buffering=0) as terminal:
        while chunk := terminal.read(4096):
            shown += chunk
    assert run.wait() == 0
    assert "failing 3 → 2".encode() in shown and b"Reading" in shown
    assert (b"32m" in shown) != bool(no_color)
