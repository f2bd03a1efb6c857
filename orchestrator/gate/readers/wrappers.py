"""Tools that run several commands at once, and put a label before each of their lines."""

import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from tempfile import SpooledTemporaryFile
from typing import IO

MOST_LABELS = 100
IN_MEMORY = 1 << 16
LOG_LEVEL = r"(?:debug|info|log|warn|warning|error|success|ok|gw\d+)\]"
# What a wrapper says near the start, and its label.
LABELS = (
    (r": cache (?:miss|bypass|hit)", r"[\w@/.-]++(?::[\w-]++)+:"),  # turbo
    (r"\n[\w@/.-]+ [\w:-]+\$ ", r"(?!test result:|Test Suites:)[\w@/.-]++ [\w:-]+:"),  # pnpm
    (r"\nAttaching to |\n[\w.-]+[-_]\d+ +\| ", r"[\w.-]++ +\|"),  # docker compose
    (r"\n([a-z][\w.-]*+ +\| ).*\n\1.*\n\1", r"[a-z][\w.-]*+ +\|"),  # a script's own
    (rf"\n(\[(?!{LOG_LEVEL})[a-z][\w:-]*\] ).*\n\1.*\n\1", rf"\[(?!{LOG_LEVEL})[a-z][\w:-]*\]"),
    (r"\n\[0\] ", r"\[\d\]"),  # concurrently
    (r"\n\[[\w:-]+ *\] (?:> \S|.* exited with code )", r"\[[\w:-]+ *\]"),  # that, or run-p, by name
)
TIME_STAMP = r"\[?(?:[A-Z][a-z]{2} \d\d |\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d[\d.]*Z?\]? "
KNOWN_LINE = (
    r"=+ test session starts|\d+ (?:passed|failed).* in [\d.]+s|Ran \d+ tests? in |Test Suites: "
    r"|test result: |\N{INFORMATION SOURCE} tests |TAP version|--- FAIL: "
    r"|Found \d+ error|All checks passed!"
)


def label_in(start: str) -> str:
    """The pattern of the labels in an output that starts so, or ""."""
    return "|".join(label for sign, label in LABELS if re.search(sign, start))


def margin_in(start: str) -> str:
    """The pattern of what a filter such as `sed` or `ts` puts before each line, or ""."""
    found = re.search(rf"\n( {{2,8}}+|{TIME_STAMP})(?:{KNOWN_LINE})", start)
    return "" if not found else found[1] if found[1].isspace() else TIME_STAMP


def untangled(pieces: Iterable[str], label: str, size: int) -> Iterator[str]:
    """Each command's lines together and without their label, then the wrapper's own."""
    line = re.compile(rf"\n(?:({label}) ?)?(.*)")
    with ExitStack() as files:
        streams: dict[str, IO[str]] = {}
        for piece in pieces:
            for name, text in line.findall(piece):
                if name not in streams and len(streams) >= MOST_LABELS:
                    name = ""
                if name not in streams:
                    spool = SpooledTemporaryFile(IN_MEMORY, "w+", encoding="utf-8")  # noqa: SIM115
                    streams[name] = files.enter_context(spool)
                streams[name].write(f"{text}\n")
        for name in sorted(streams, key=lambda name: not name):
            streams[name].seek(0)
            while lines := streams[name].readlines(size):
                yield "\n" + "".join(lines)[:-1]
