"""JUnit XML, from report files or from the output itself, one test case at a time."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ParseError, XMLPullParser

from junitparser import Error, Skipped, TestCase
from junitparser import Failure as Failed

from orchestrator.gate.readers import excerpts
from orchestrator.gate.readers.output import pieces_of
from orchestrator.gate.readers.tally import DETAILED, Tally
from orchestrator.gate.reading import Failure

START = re.compile(r"(?m)(?:^[ \t]*+|(?<=>))<testsuites?[\s>/]")
NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")  # some runners let colour codes through
LONGEST_ELEMENT = 4_000_000  # characters in a row without a tag; the rest is passed over


def read_reports(paths: Iterable[Path]) -> Tally:
    tally = Tally()
    for path in paths:
        report = read_documents(pieces_of(path))
        if not report.tools:
            report.partial = True
            report.load_errors.keep(Failure(path.name, "it is no whole JUnit report", tool="junit"))
        tally.add(report)
    return tally


def read_documents(pieces: Iterable[str]) -> Tally:
    """Every report in a text, whatever stands between them."""
    tally, document, rest = Tally(), None, ""
    for piece in _bounded(pieces):
        # Cut after each closing tag, since the parser refuses whatever follows its document.
        *parts, rest = re.split(r"(?<=</testsuite>)|(?<=</testsuites>)", rest + piece)
        cut = rest.rfind("<", -16) if piece else -1
        parts.append(rest[:cut] if cut >= 0 else rest)
        rest = rest[cut:] if cut >= 0 else ""
        for part in parts:
            if document is None and (start := START.search(part)):
                document, part = _Document(tally), part[start.start() :]
            if document and not document.feed(part):
                document = None
    tally.partial |= document is not None
    return tally if tally.any_ran or not tally.partial else Tally()


def _bounded(pieces: Iterable[str]) -> Iterator[str]:
    length = 0
    for piece in pieces:
        length = 0 if "<" in piece else length + len(piece)
        if length > LONGEST_ELEMENT:
            # Only the halves of entities that the neighbours share are kept.
            piece = piece[: piece.find(";", 0, 12) + 1] + "".join(
                re.findall("&[^;]*$", piece[-12:])
            )
        if piece:
            yield NOT_XML.sub("", piece)
    yield ""


class _Document:
    def __init__(self, tally: Tally) -> None:
        self.tally = tally
        self.parser: Any = XMLPullParser(("start", "end"))
        self.open: list[Element] = []
        tally.tools["junit"], tally.ran_tests = None, True

    def feed(self, text: str) -> bool:
        """Whether the document goes on."""
        try:
            self.parser.feed(text)
            for event, element in self.parser.read_events():
                if event == "start":
                    self.open.append(element)
                    continue
                self.open.pop()
                element.tag = element.tag.rpartition("}")[2]  # without its namespace
                if not self.open:
                    return False
                if element.tag == "testcase":
                    self._count(TestCase.fromelem(element))  # type: ignore[no-untyped-call]
                if not self.open[-1].tag.endswith("testcase"):
                    self.open[-1].remove(element)
        except ParseError as error:
            self.tally.load_errors.keep(Failure("the JUnit report", str(error), tool="junit"))
            self.tally.partial = True
            return False
        return True

    def _count(self, case: Any) -> None:
        tally, name, results = self.tally, case.name or "", case.result
        faults = [result for result in results if isinstance(result, Failed | Error)]
        if faults and not any(result.type == "todo" for result in results):
            fault = faults[0]
            if fault.message == "collection failure":
                tally.unloaded += 1
            else:
                tally.failing += 1
            text = (fault.text or "")[-20_000:] if len(tally.failures) < DETAILED else ""
            message = excerpts.message_in(
                fault.message or text.removeprefix(f"{case.classname}::{name}")
            )
            place = next(iter(excerpts.places_in(text)), "")
            message, detail = message[: excerpts.LONGEST_MESSAGE], excerpts.shortened(text)
            tally.failures.keep(
                Failure(name, message, place, detail, "junit", case.classname or "")
            )
        elif not any(isinstance(result, Skipped) for result in results):
            tally.note_pass(name)
        elif results[0].type != "pytest.xfail":
            tally.note_skip(name)
