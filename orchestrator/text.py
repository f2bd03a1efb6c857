"""Text from users, agents and gates."""

import re
import sys
from pathlib import Path

from orchestrator.outcomes import CannotProceed

MAX_TASK_BYTES = 40_000  # leaves room in the prompt for what failed
_ESCAPES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\))")
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def read_user_file(path: Path, max_bytes: int) -> str:
    """A text file that the user wrote; `-` is standard input."""
    try:
        with sys.stdin.buffer if str(path) == "-" else path.open("rb") as file:
            data = file.read(max_bytes + 1)
        if len(data) > max_bytes:
            raise CannotProceed(f"{path} is larger than {max_bytes:,} bytes.", "Shorten it.")
        text = data.decode("utf-8-sig")
    except OSError as error:
        raise CannotProceed(
            f"{path} cannot be read: {error.strerror}.", "Check the path."
        ) from None
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise CannotProceed(f"{path} is not UTF-8 text.", "Save it with the encoding UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def write_user_file(path: Path, data: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    except OSError as error:
        cause = f"{path} cannot be written: {error.strerror}."
        raise CannotProceed(cause, "Give another path.") from None


def printable(text: str) -> str:
    """Without anything that a terminal would act on."""
    return _CONTROLS.sub("", _ESCAPES.sub("", text)).encode(errors="replace").decode()


def one_line(text: str, width: int = 300) -> str:
    line = " ".join(printable(text[: width * 8]).split())
    return line if len(line) <= width else f"{line[: width - 1]}…"


def clipped(text: str, max_bytes: int) -> str:
    data = text.encode(errors="replace")
    if len(data) <= max_bytes:
        return data.decode()
    return data[: max(0, max_bytes - 6)].decode(errors="ignore") + "\n[cut]"


def ends_of(path: Path, each: int) -> str:
    """A file's text, or its first and last `each` bytes, in whole lines, if it is longer."""
    size = path.stat().st_size
    with path.open("rb") as file:
        data = file.read(2 * each)
        if size > 2 * each:
            file.seek(size - each)
            head, tail = data[:each], file.read(each)
            head, tail = head.rpartition(b"\n")[0] or head, tail.partition(b"\n")[2] or tail
            data = b"%s\n[%d bytes left out]\n%s" % (head, size - len(head) - len(tail), tail)
    return data.decode(errors="replace")
