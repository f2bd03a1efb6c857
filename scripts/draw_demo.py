"""Runs `untilgreen demo` on a terminal and saves its first screen as docs/demo.svg."""

import io
import os
import pty
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from rich.console import Console
from rich.text import Text

COLUMNS = 84


def main() -> None:
    ours, theirs = pty.openpty()
    env = os.environ | {"TERM": "xterm-256color", "COLUMNS": str(COLUMNS), "NO_COLOR": ""}
    shown = b""
    command = [sys.executable, "-m", "untilgreen", "demo"]
    with subprocess.Popen(command, stdout=theirs, stderr=theirs, env=env):
        os.close(theirs)
        with suppress(OSError):
            while chunk := os.read(ours, 4096):
                shown += chunk
    lines = [""]
    # The live status is erased line by line: cursor up, then clear.
    for part in re.split(r"(\r\n|\x1b\[1A|\x1b\[2K)", shown.decode()):
        if part == "\r\n":
            lines.append("")
        elif part == "\x1b[1A":
            lines.pop()
        else:
            lines[-1] = "" if part == "\x1b[2K" else lines[-1] + part.replace("\r", "")
    console = Console(record=True, width=COLUMNS, file=io.StringIO())
    console.print(Text.from_ansi("\n".join(lines[3 : lines.index("The change") - 1])))
    picture = console.export_svg(title="untilgreen demo", unique_id="demo")
    without_web_fonts = re.sub(r"@font-face \{.*?\}", "", picture, flags=re.DOTALL)
    (Path(__file__).parents[1] / "docs/demo.svg").write_text(without_web_fonts)


if __name__ == "__main__":
    main()
