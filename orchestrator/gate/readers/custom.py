"""A user's own pattern for the line of one failure."""

import re
from bisect import bisect

from orchestrator.gate.readers.base import Span
from orchestrator.gate.readers.excerpts import LONGEST_MESSAGE
from orchestrator.gate.readers.output import Output
from orchestrator.gate.readers.tally import Tally
from orchestrator.gate.reading import Failure


def read_pattern(output: Output, pattern: str, taken: list[Span]) -> Tally:
    search = re.compile(pattern).search
    edges = [edge for span in taken for edge in span]
    tally = Tally()
    for text, start, end, offset in output:
        for match in filter(None, map(search, filter(None, text[start:end].split("\n")))):
            start = text.find(f"\n{match.string}", start) + 1
            if bisect(edges, offset + start) % 2 or match.string == "\0":
                continue
            tally.failing += 1
            if not tally.failures.full:
                tally.failures.keep(_failure(match))
    if tally.failing:
        tally.tools["pattern"] = None
    return tally


def _failure(match: re.Match[str]) -> Failure:
    groups, line = match.groupdict(""), match.string.strip()[:LONGEST_MESSAGE]
    place = groups.get("place", "")
    name = groups.get("name") or place or line
    return Failure(name, (groups.get("message") or line)[:LONGEST_MESSAGE], place, tool="pattern")
