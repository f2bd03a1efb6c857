"""Where in an output a passing test could have printed something that looks like a failure."""

from bisect import bisect

from orchestrator.gate.readers.base import MOST_SPANS, Reader, Span, on
from orchestrator.gate.readers.output import Output
from orchestrator.gate.readers.survey import Survey

# How scripts, make, npm and `set -x` announce their next step.
BANNER = r"(?:[-=#*>]{2,}+ ?(?!FAIL|PASS)\w|[>+$] \S|Running |(?:\S*python[\d.]* -m|npx) \w)"
_TESTS = r"(?i:\b(?:tests?|specs?|unit|unittest|pytest|jest|mocha|ava|rspec)\b)"


class _Banners(Reader):
    tool = "banners"

    def reset(self) -> None:
        self.places = [0]

    @on(r"[^\w\n]{0,20}(?:\w{1,20} )?(?i:tests|testing)[^\w\n]*$")
    def heading(self) -> None:
        self.before_tests()

    @on(rf"(?={BANNER}|(?:\S*/)?(?:pytest|node --test|jest|mocha)\b).{{0,80}}?{_TESTS}")
    def before_tests(self) -> None:
        if len(self.places) < MOST_SPANS:
            self.places.append(self.position)


def reach_of_tests(output: Output, found: Survey) -> list[Span]:
    """A runner that prints no first line may have started at the last banner before its report."""
    if not found.unannounced:
        return found.announced
    banners = _Banners(0)
    banners.read(output, [])
    starts = banners.places
    return found.announced + [
        (starts[bisect(starts, at) - 1], end) for at, end in found.unannounced
    ]
