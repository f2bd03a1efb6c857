"""One pass of several readers over an output."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from orchestrator.gate.readers.base import Span
from orchestrator.gate.readers.formats import reader_for
from orchestrator.gate.readers.output import Output
from orchestrator.gate.readers.tally import Tally


@dataclass
class Survey:
    tests: Tally = field(default_factory=Tally)  # what runners said
    checks: Tally = field(default_factory=Tally)  # what linters and compilers said
    doubtful: dict[str, Tally] = field(default_factory=dict)  # by format
    taken: list[Span] = field(default_factory=list)  # what lies within a run
    announced: list[Span] = field(default_factory=list)  # passing runs that have a first line
    unannounced: list[Span] = field(default_factory=list)

    @property
    def is_empty(self) -> bool:
        tallies = (self.tests, *self.doubtful.values())
        return not (self.checks.tools or any(one.any_ran or one.unloaded for one in tallies))


def survey(
    output: Output,
    formats: Iterable[str],
    exit_code: int,
    outside: Iterable[Span] = (),
) -> Survey:
    found = Survey(taken=joined(outside))
    for name in formats:
        reader = reader_for(name)(exit_code)
        reader.read(output, found.taken)
        found.taken = joined(found.taken + reader.spans)
        (found.tests if reader.sure.ran_tests else found.checks).add(reader.sure)
        found.doubtful[name] = reader.doubtful
        found.announced += reader.passing[True]
        found.unannounced += reader.passing[False]
    return found


def first_error(
    format_name: str, output: Output, exit_code: int, outside: Iterable[Span] = ()
) -> str:
    reader = reader_for(format_name)(exit_code)
    reader.read(output, joined(outside))
    return next((error.message for error in reader.run.load_errors), "")


def joined(spans: Iterable[Span]) -> list[Span]:
    found: list[Span] = []
    for start, end in sorted(spans):
        if found and start <= found[-1][1]:
            start, earlier_end = found.pop()
            end = max(end, earlier_end)
        found.append((start, end))
    return found
