"""Picks the message, the place and the numbers out of what a tool printed."""

import re
import textwrap
from collections import Counter
from itertools import pairwise

LONGEST_MESSAGE = 300
LONGEST_DETAIL = 1500

LIBRARY = re.compile(
    r"site-packages|node_modules|node:|/lib/python|<frozen|/rustc/|/gems/|/vendor/|/usr/(?:share|lib)"
    r"|/src/(?:testing|runtime|time|sync|reflect)/|\b(?:org\.junit|org\.opentest4j|java\.base|jdk\.internal)\b"
)
PATH = (
    r"(?:[\w./@+-]++|(?<=/)\[[\w.\[\]]++(?<=\])|(?<=/)\([\w.-]++\))++"  # with `[id]` and `(shop)`
)
PLACE = re.compile(rf"(?<![\w./@+\])-])({PATH})(?<=[a-zA-Z])(?::|\", line | line |, line )(\d+)")
# Frames of Python, JavaScript and pytest, which mark where a path with spaces starts.
FRAME = re.compile(
    r'\A(?:E? *File "| *at [^(]*+\((?:file://)?|(?=[^:]*\.py:\d+: ))(?![ >]|E )'
    r'([^:"]+?\.[a-z]+)(?::|", line )(\d+)'
)
COMPARED = re.compile(r"(?i)(?:expected|received|actual|got|want|left|right)\b[\w ]{0,40}:")
DIFF_LEGEND = re.compile(
    r"(?m)^ *(?:\+ actual - expected|\+ expected - actual|- Expected.*\n *\+ Received.*)$"
)


def numbers(summary: str) -> Counter[str]:
    """`3 failed, 2 errors` as {"failed": 3, "error": 2}."""
    pairs = re.findall(r"\b(\d{1,12}) ([a-z]+)", summary)
    found: Counter[str] = Counter()
    for number, word in pairs:
        found[word.removesuffix("s")] += int(number)
    return found


def labelled_numbers(summary: str) -> Counter[str]:
    """`Failures: 3, errors=2` as {"failures": 3, "errors": 2}."""
    pairs = re.findall(r"\b([a-z][a-z ]{0,30})(?:=|: )(\d{1,12})", summary.lower())
    return Counter({label: int(number) for label, number in pairs})


def places_in(text: str) -> list[str]:
    """Each `path:line` that is the project's own."""
    return [
        f"{re.sub('^//(?=/)', '', path)}:{number}"
        for line in text.splitlines()
        if not LIBRARY.search(line)
        for path, number in FRAME.findall(line) or PLACE.findall(line)
        if "." in path
    ]


def within(file: str, place: str) -> str:
    """The place with the whole of its test file's path, where only the end could be told."""
    path, _, line = place.rpartition(":")
    is_its_end = file.endswith(f" {path}") or (
        "../" in path and file.endswith(path.rpartition("..")[2])
    )
    return f"{file}:{line}" if path and is_its_end else place


def message_in(text: str) -> str:
    """The first line, with the lines that give the expected and the actual value."""
    first, *rest = [line.strip() for line in text.splitlines() if line.strip()] or [""]
    values = [
        f"{line} {after}" if line.endswith(":") else line
        for line, after in pairwise([*rest, ""])
        if COMPARED.match(line)
    ]
    if legend := DIFF_LEGEND.search(text):
        values = []
        for sign, word in re.findall(r"([+-]) ([a-zA-Z]+)", legend[0]):
            if changed := re.search(rf"(?m)^ *\{sign} *(\S.*)", text[legend.end() :]):
                values.append(f"{word}: {changed[1].rstrip(',')}")
    if first.endswith(":") and rest:
        first += " " + (values or rest).pop(0)
    return "; ".join([first, *values[:2]])


def shortened(text: str) -> str:
    """Without blank lines and other people's stack frames."""
    lines = [line for line in text.splitlines() if line.strip() and not LIBRARY.search(line)]
    text = textwrap.dedent("\n".join(lines))
    half = LONGEST_DETAIL // 2
    return text if len(text) <= LONGEST_DETAIL else f"{text[:half]}\n[...]\n{text[-half:]}"


def error_in(crash: str) -> str:
    """The line that names the exception, in what a dying process printed."""
    error = re.search(r"\b\w*Error\b.*", crash)
    return error[0] if error else ""


def python_error(traceback: str) -> tuple[str, str]:
    """The message and the place of a Python traceback."""
    traceback = re.sub(r"(?m)^ +\| ", "", re.sub(r"(?m)^ +\+-.*\n", "", traceback))  # of a group
    last = traceback.rpartition("Traceback (most recent call last):")[2]
    error = re.search(r"(?m)^\S.*", last)
    frames = places_in(last[: error.start()] if error else last)
    return error[0] if error else "", frames[-1] if frames else ""


class Outline:
    """The titles that an indented line stands under."""

    def __init__(self) -> None:
        self._open: list[tuple[int, str]] = []

    def enter(self, indentation: str, title: str) -> list[str]:
        while self._open and self._open[-1][0] >= len(indentation):
            self._open.pop()
        self._open.append((len(indentation), title))
        return [title for _, title in self._open]
