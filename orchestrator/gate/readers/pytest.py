"""pytest, at any verbosity. Its tests may print anything, whole pytest sessions included."""

import re
from collections import Counter
from dataclasses import replace

from orchestrator.gate.readers.base import Reader, on
from orchestrator.gate.readers.doctest import VALUES, difference
from orchestrator.gate.readers.excerpts import numbers, places_in
from orchestrator.gate.readers.pytest_reports import Reports
from orchestrator.gate.readers.tally import Kept

KINDS = r"passed|failed|skipped|deselected|xfailed|xpassed|warnings?|errors?"
TOTALS = rf"\d+ (?:{KINDS})(?:, \d+ (?:subtests )?[a-z]+)*|no tests ran"
PROGRESS = r"\[ *(\d+%|\d+/\d+)\]"
OUTCOME = r"(PASSED|FAILED|ERROR|SKIPPED)"
SECTIONS = r"X?FAILURES|ERRORS|X?PASSES|RERUNS|warnings summary|short test summary info"
SUBFAIL = r"SUBFAIL(?:ED)?(?:[\[( ].*?[\])])?|[\[(].*?[\])] SUBFAIL"
FILE = r"(?:[^\s:]++|(?![A-Z]{4})[\w.][^:\n]{0,200}?\.py)"  # it may hold spaces
NODE = rf"{FILE}::\S"


class Pytest(Reader):
    tool = "pytest"

    def reset(self) -> None:
        self.has_header = self.died = False
        self.totals: Counter[str] | None = None
        self.totals_end = 0
        self.inner_totals: Counter[str] | None = None
        self.depth = 0  # sessions that this one's tests have started
        self.section = ""
        self.captured = False
        self.marks: Counter[str] = Counter()
        self.progress = ""
        self.running = ""
        self.reports = Reports()
        self.listed: Kept[str] = Kept()  # the short summary's lines, as `OUTCOME name - message`
        self.listed_count = 0
        self.verbose: Kept[str] = Kept()

    @on(r"(?:[^\s=]++ ?[.FEsxX]*+)?=+ test session starts =+$")
    def header(self) -> None:
        if self.totals is None and (self.has_header or self.captured):
            self.depth += 1
            return
        self._start_anew()
        self.has_header = True

    @on(rf"(=+ )?({TOTALS}) in [\d.]+(?:s| seconds)(?: \([\w:, ]+\))?(?: =+)?$")
    def summary(self, bars: str, totals: str) -> None:
        counts = numbers(re.sub(r"\d+ subtests (?:passed|skipped)", "", totals))
        if self.depth:
            self.depth -= 1
            self.inner_totals = counts
            return
        if self.has_header and not bars:
            if self.totals is None or self.captured:
                return
            self._start_anew()
        elif not counts and self.totals and self._ended_quietly() and not self.captured:
            self._start_anew()  # a second quiet run, which found no test
        self.totals, self.totals_end = counts, self.position

    @on(r"Results \([\d.]+s\):((?:\n +\S.*)+)")
    def sugar_summary(self, lines: str) -> None:
        self.summary("=", ", ".join(re.findall(r"(?m)^ +(\d+ \w+)$", lines)))

    @on(r"(?:=+ )?(?:\d+(?:/\d+)?|no) tests? collected.* in [\d.]+s")
    def only_collected(self) -> None:
        if not (self.depth or self.captured or self.listed):
            self.drop_run()
            self.end_run()

    @on(rf"(?:\S++ |[\w.][^:\n]{{0,200}}?\.py )??([.FEsxXRuy,-]*+) *+{PROGRESS}$")
    def progress_line(self, marks: str, progress: str) -> None:
        if self.depth:
            return
        if self.captured and self.totals is None:
            self.depth += 1
            return
        summed_up = self.totals is not None and (self._complete() or not self.has_header)
        if summed_up or self._ended_quietly():
            self._start_anew()
        self.marks.update(marks)
        self.progress = progress if self.marks or self.has_header else ""

    @on(r"[.FEsxX]++$", opens=False)
    def bare_marks(self) -> None:
        if self.totals is not None and not (self.has_header or self.captured):
            self._start_anew()

    @on(rf"==+ ({SECTIONS}) ==+$")
    def section_title(self, title: str) -> None:
        if self.depth:
            return
        if self.totals is not None and not self.captured and self.section:
            self._start_anew()
        self._leave_captured_output()
        self.section = title
        if title == "short test summary info":
            self.listed, self.listed_count = Kept(), 0

    @on(r"-+ Captured \w+ \w+ -+$")
    def captured_output(self) -> None:
        self.captured |= not self.depth

    @on(r"_+ (?!_ )(.+) _+$", opens=False)
    def report_title(self, title: str) -> None:
        if not self.depth:
            self._leave_captured_output()
            if self.section in ("FAILURES", "ERRORS"):
                self.reports.open(title, self.section == "ERRORS")

    @on(r"ImportError while loading conftest '(.+)'")
    def conftest_error(self, path: str) -> None:
        if self.depth or self.captured:
            return
        self._start_anew()
        text = self.following("$")
        errors = re.findall(r"(?m)^E +(.*)", text) or [""]
        place = ["", *places_in(text)][-1]
        self.blame(path, text, errors[-1], place)
        self.run.unloaded = 1
        self.end_run(self.position + len(text))

    @on(r"!+ (?:stopping after|Keyboard|[\w.]*(?:Interrupted|Exit):).* !+$")
    def stopped(self) -> None:
        self.run.partial |= not self.depth

    @on(r"INTERNALERROR> ?(.*)")
    def internal_error(self, line: str) -> None:
        if not (self.depth or self.captured):
            self.run.partial = self.died = True
            if re.match(r"[\w.]+(?:Error|Exception|Warning)\b", line):
                self.blame("pytest", message=line)

    @on(rf"(?:\[gw\d+\] (?:{PROGRESS} )?){OUTCOME} ({NODE}.*)")
    def worker_line(self, progress: str, outcome: str, name: str) -> None:
        self._note(outcome, name.rstrip(), progress)

    @on(rf"(PASSED|FAILED|ERROR|{SUBFAIL}) (?!\()({FILE}(?:::.*| - .*)?)$")
    def short_summary_line(self, outcome: str, rest: str) -> None:
        if self.depth or self.captured or self.section not in ("", "short test summary info"):
            return
        if not self.section and "::" not in rest:
            return
        if outcome == "PASSED":
            self.run.passed_names.keep(rest)
        else:
            self.listed.keep(f"{'SUBFAIL' if 'SUBFAIL' in outcome else outcome} {rest}")
            self.listed_count += 1
            self.totals_end = self.totals_end if self.totals else self.position

    @on(rf"({NODE}.*?) (?:<- \S+ )?{OUTCOME}(?: \(.*?\))?(?: +{PROGRESS})? *$")
    def verbose_line(self, name: str, outcome: str, progress: str) -> None:
        self._note(
            outcome, name if name.endswith("]") else re.sub(r"(::\S+) .*", r"\1", name), progress
        )

    @on(rf"({FILE}::[^\s\[]++(?:\[.*?\])?) ", opens=False)
    def test_started(self, name: str) -> None:
        self.running = name

    @on(rf"{OUTCOME}(?: +{PROGRESS})?$", opens=False)
    def outcome_after_prints(self, outcome: str, progress: str) -> None:
        if self.running:
            self._note(outcome, self.running, progress)

    @on(VALUES, opens=False)
    def doctest_values(self, expected: str, got: str) -> None:
        self.report_line(f"E   {difference(expected, got)}")

    @on(rf"(E .*|> .*|{FILE}:\d+: .*|  File \".*|\[XPASS.*|[\w.]+(?:Error|Exception)\b.*)", False)
    def report_line(self, line: str) -> None:
        if self.section in ("FAILURES", "ERRORS") and not (self.depth or self.captured):
            self.reports.add(line)

    def finish(self) -> None:
        if self.totals is None and self.captured:
            self.totals = self.inner_totals
        if self.totals is not None:
            self._close(self.totals)
        elif self._ended_quietly():
            marks = self.marks
            failed = max(marks["F"] + marks["E"], self.listed_count)  # a subtest has no F
            self._close(Counter(failed=failed, passed=marks["."], skipped=marks["s"]))
        elif self.listed_count and self.section:
            self.run.passes_unknown = any("::" in line for line in self.listed)
            self._close(Counter(failed=self.listed_count))
        elif self.has_header or self.progress:
            self.end_crashed_run()
        elif self.died:
            self.run.broken, self.run.partial = True, False
            self.end_run()
        else:
            self.drop_run()

    def _complete(self) -> bool:
        done, _, total = self.progress.partition("/")
        return done in ("100%", total) and bool(done)

    def _ended_quietly(self) -> bool:
        """With -qq there are no totals."""
        return not self.has_header and self._complete()

    def _leave_captured_output(self) -> None:
        if self.captured:
            self.totals, self.captured = None, False  # a test printed them

    def _start_anew(self) -> None:
        self.finish()
        self.began = self.position

    def _note(self, outcome: str, name: str, progress: str) -> None:
        if self.depth or self.section:
            return
        self.progress = progress or self.progress
        if outcome in ("FAILED", "ERROR"):
            self.verbose.keep(f"{outcome} {name}")
        else:
            (self.run.passed_names if outcome == "PASSED" else self.run.skipped_names).keep(name)

    def _close(self, totals: Counter[str]) -> None:
        run = self.run
        if not totals["failed"] + totals["error"]:
            self.listed, self.verbose, self.reports = Kept(), Kept(), Reports()
        for repeats, *told in self.reports.explain(self.listed or self.verbose):
            run.failures.keep(replace(self.failure(*told), repeats=repeats))
        files = [line for line in self.listed if "::" not in line.partition(" - ")[0]]
        run.unloaded = self.reports.collection_errors or len(files)
        failing = max(totals["failed"] + totals["error"] - run.unloaded, 0)
        run.count(failing, totals["passed"], totals["skipped"])
        run.passed_names[:] = dict.fromkeys(run.passed_names)
        run.partial &= bool(failing or run.passed or not run.unloaded)
        run.doubtful = bool(failing) and not (self.has_header or self.section or self.progress)
        self.announced = self.has_header or bool(self.progress)
        self.end_run(self.totals_end)
