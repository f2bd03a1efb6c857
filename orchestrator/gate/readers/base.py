"""What all readers share: rules that match lines, and runs that own a stretch of the output."""

import re
from bisect import bisect
from collections.abc import Callable
from functools import cache
from typing import Any, ClassVar

from orchestrator.gate.readers import excerpts
from orchestrator.gate.readers.output import CONTEXT, Block, Output
from orchestrator.gate.readers.tally import DETAILED, Tally
from orchestrator.gate.reading import Failure

MOST_SPANS = 10_000
EXPLAINED = 2000  # failures whose surroundings are searched for a message and a place

Span = tuple[int, int]
Handler = Callable[..., None]


def on[AnyHandler: Handler](pattern: str, opens: bool = True) -> Callable[[AnyHandler], AnyHandler]:
    """Call the method with the groups of each line that starts with `pattern`.

    A group that did not take part is "". Of a reader's rules, the first that matches has the line.
    A line that any tool might print is not one that `opens` a run.
    """

    def mark(method: AnyHandler) -> AnyHandler:
        method.__dict__.update(pattern=pattern, opens=opens)
        return method

    return mark


@cache
def _rules(reader: type) -> tuple[re.Pattern[str], dict[Any, tuple[Handler, slice, bool]]]:
    """One expression for all rules, so that lines of no interest never reach Python."""
    patterns, handlers, groups = [], {}, 0
    for method in vars(reader).values():
        if pattern := getattr(method, "pattern", None):
            first, groups = groups, groups + re.compile(pattern).groups + 1
            patterns.append(f"(?:{pattern})()")
            handlers[groups] = method, slice(first, groups - 1), method.opens
    return re.compile(rf"\n(?:{'|'.join(patterns)})", re.MULTILINE), handlers


def _note(spans: list[Span], began: int, end: int) -> None:
    spans.append((spans.pop()[0] if len(spans) >= MOST_SPANS else began, end))


class Reader:
    """Reads one format. A subclass fills `run`, and calls `end_run` when the tool has finished."""

    tool: str
    runs_tests = True
    announced = False  # the run has a first line, before which its tests print nothing
    owns_output: ClassVar[bool] = True  # later readers do not see what lies within a run

    def __init__(self, exit_code: int) -> None:
        self.exit_code = exit_code
        self.sure, self.doubtful = Tally(), Tally()
        self.spans: list[Span] = []
        self.passing: dict[bool, list[Span]] = {True: [], False: []}  # by `announced`
        self.position = 0  # the end of the line at hand
        self.began: int | None = None  # where the run at hand starts
        self._explained = 0
        self.drop_run()

    def read(self, output: Output, taken: list[Span]) -> None:
        reader: type = type(self)
        scanner, handlers = _rules(reader)
        edges = [edge for span in taken for edge in span]
        for block in output:
            self._block: Block = block
            text, start, end, offset = block
            for match in scanner.finditer(text, max(start, self.position - offset)):
                if (begin := match.start()) >= end:
                    break
                if edges and bisect(edges, offset + begin) % 2:
                    continue
                self._match = match
                self.position = offset + match.end()
                handler, groups, opens = handlers[match.lastindex]
                if opens and self.began is None:
                    self.began = offset + begin
                handler(self, *match.groups("")[groups])
        self.finish()

    def reset(self) -> None:
        """Set the state that belongs to one run."""

    def finish(self) -> None:
        """The output is at its end."""

    def drop_run(self) -> None:
        self.run = Tally()
        self.began = None
        self.reset()

    def end_run(self, until: int | None = None) -> None:
        self.run.tools = self.run.tools or {self.tool: None}
        self.run.ran_tests = self.runs_tests
        names = self.run.passed_names
        if len(names) < self.run.passed and not names.full:
            names.clear()  # some runners name only the passes near a failure
        (self.doubtful if self.run.doubtful else self.sure).add(self.run)
        end = until or self.position
        if self.owns_output and self.began is not None:
            _note(self.spans, self.began, end)
        if self.runs_tests and self.run.any_ran and not (self.run.failing or self.run.crashed):
            _note(self.passing[self.announced], end if self.began is None else self.began, end)
        self.drop_run()

    def end_crashed_run(self) -> None:
        self.run.crashed = self.run.partial = True
        self.end_run()

    def blame(self, name: str, text: str = "", message: str = "", place: str = "") -> None:
        """Keep an error that is no test's."""
        if not self.run.load_errors.full:
            self.run.load_errors.keep(self.failure(name, text, message, place))

    def fail_to_load(self, name: str, text: str = "", message: str = "", place: str = "") -> None:
        self.fail(name, text, message, place)
        self.run.failing -= 1
        self.run.unloaded += 1

    def following(self, stop: str) -> str:
        """The lines after the one at hand, up to one that starts with `stop`."""
        text = self._context(self._match.end(), self._match.end() + CONTEXT)
        text = text[text.find("\n") :] if "\n" in text else ""
        return re.split(rf"(?m)\n(?:{stop}|\0)", text, maxsplit=1)[0][1:]

    def preceding(self, start: str) -> str:
        """The lines before the one at hand, back to one that starts with `start`."""
        text = self._context(max(self._match.start() - CONTEXT, 0), self._match.start())
        return re.split(rf"(?m)\n(?:{start}).*", text)[-1]

    def _context(self, start: int, end: int) -> str:
        self._explained += 1
        return self._block.text[start:end] if self._explained <= EXPLAINED else ""

    def failure(
        self, name: str, text: str = "", message: str = "", place: str = "", suite: str = ""
    ) -> Failure:
        """`text` is what the tool printed about it, and gives what is not passed in."""
        detail = ""
        if text:
            message = message or excerpts.message_in(text)
            place = place or excerpts.within(suite, next(iter(excerpts.places_in(text)), ""))
            if len(self.run.failures) < DETAILED:
                detail = excerpts.shortened(text)
        message = message.strip()[: excerpts.LONGEST_MESSAGE]
        return Failure(name, message, place, detail, self.tool, suite)

    def fail(
        self, name: str, text: str = "", message: str = "", place: str = "", suite: str = ""
    ) -> None:
        self.run.failing += 1
        if not self.run.failures.full:
            self.run.failures.keep(self.failure(name, text, message, place, suite))
