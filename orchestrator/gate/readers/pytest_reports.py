"""Joins pytest's tracebacks, which have short titles, to the full names of its failures."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator

from orchestrator.gate.readers.base import EXPLAINED
from orchestrator.gate.readers.excerpts import LONGEST_DETAIL, LONGEST_MESSAGE, places_in

PHASE = re.compile(r"ERROR (?:at \w+ of|collecting) |\[doctest\] ")
SUBTEST = re.compile(r"^([\w.]+) [\[(].*")


class Reports:
    def __init__(self) -> None:
        self.collection_errors = 0
        self._titled: list[tuple[tuple[bool, str], str]] = []  # ((is an error, title), text)
        self._one_liners: deque[str] = deque()  # from --tb=line

    def open(self, title: str, is_error: bool) -> None:
        self.collection_errors += title.startswith("ERROR collecting")
        if len(self._titled) <= EXPLAINED:
            self._titled.append(((is_error, SUBTEST.sub(r"\1", PHASE.sub("", title))), ""))

    def add(self, line: str) -> None:
        line = line[:LONGEST_MESSAGE]
        if not self._titled:
            if re.match(r"\S+:\d+: ", line) and len(self._one_liners) < EXPLAINED:
                self._one_liners.append(line)
        elif len(self._titled) <= EXPLAINED:
            title, text = self._titled[-1]
            if len(text) < 2 * LONGEST_DETAIL or not line.startswith("E  " + "  "):
                if len(text) > 3 * LONGEST_DETAIL:
                    text = text[:LONGEST_DETAIL] + text[text.find("\n", 2 * LONGEST_DETAIL) :]
                self._titled[-1] = title, f"{text}{line}\n"

    def explain(self, listed: list[str]) -> Iterator[tuple[bool, str, str, str, str]]:
        """For each line, or else each traceback: whether it repeats, name, text, message, place."""
        texts: dict[tuple[bool, str], deque[str]] = defaultdict(deque)
        for key, text in self._titled:
            texts[key].append(text)
            if not listed:
                yield False, key[1], text, *_cause(text)
        with_subtests: set[str] = set()
        for line in listed:
            outcome, _, rest = line.partition(" ")
            name, brief = _split(rest)
            repeats = name in with_subtests
            if outcome == "SUBFAIL":
                with_subtests.add(name)
            if waiting := texts.get((outcome == "ERROR", _title(name))):
                text = waiting.popleft()
                message, place = _cause(text)
                yield repeats, name, text, message or brief, place
            elif self._one_liners and not brief.startswith("[XPASS"):
                place, _, message = self._one_liners.popleft().partition(": ")
                yield repeats, name, "", message, place
            else:
                yield repeats, name, "", brief, ""


def _split(line: str) -> tuple[str, str]:
    """The parameters in a name may hold ` - ` too."""
    name, _, message = line.partition(" - ")
    if "[" not in name:
        return name, message
    ends = [end.start() + 1 for end in re.finditer(r"\](?: - |$)", line)][:20] or [len(line)]
    balanced = (end for end in ends if line.count("[", 0, end) == line.count("]", 0, end))
    end = next(balanced, ends[0])
    return line[:end], line[end + 3 :]


def _title(name: str) -> str:
    path, bracket, parameters = name.partition("[")
    file, *parts = path.split("::")
    return (".".join(parts) or file) + bracket + parameters


def _cause(text: str) -> tuple[str, str]:
    """The last exception of a chain, and the project's innermost frame."""
    blocks = re.findall(r"(?m)(?:^E .*\n)+", text)
    lines = [line[1:].strip() for line in blocks[-1].splitlines()] if blocks else []
    if not lines or lines[0].startswith('File "'):
        lines = re.findall(r"(?m)^(?:E +)?([\w.]+(?:Error|Exception)\b.*|\[XPASS.*)", text)[-1:]
    frames = "\n".join(re.findall(r'(?m)^(?:(?!E |> )[^:\n]+:\d+: |E? +File ").*', text))
    return next(iter(lines), ""), ["", *places_in(frames)][-1]
