"""A user's own pattern for the line of one failure."""

import re

from orchestrator.gate.readers.excerpts import LONGEST_MESSAGE
from orchestrator.gate.readers.output import Output
from orchestrator.gate.readers.tally import Tally
from orchestrator.gate.reading import Failure


def read_pattern(output: Output, pattern: str) -> Tally:
    search = re.compile(pattern).search
    tally = Tally()
    for text, start, end, _ in output:
        for match in filter(None, map(search, filter(None, text[start:end].split("\n")))):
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
