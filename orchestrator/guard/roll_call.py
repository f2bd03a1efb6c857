"""Every test that ran at the start must pass at the end. An exit code does not show that."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from posixpath import basename, dirname

from orchestrator.gate.reading import Failure, Reading
from orchestrator.gate.verdict import StageResult
from orchestrator.guard import inline, manifests, names, syntax
from orchestrator.guard.items import items_in
from orchestrator.guard.roles import Roles
from orchestrator.guard.rulings import Edit, Rulings
from orchestrator.guard.start import CODE, as_text

_NOT_A_TEST = re.compile(
    r"_FailedTest|^(setUp|tearDown)(Class|Module)\b|\"(before|after) \w+\" hook|\[\w+ failed\]"
    r"|^\S+:\d+(:\d+)?$|^[^:]+\.(py|[cm]?[jt]sx?|rb)( \[.*\])?$|Test suite failed"
)
_MAY_SKIP = r"[sS]kip|SKIP|ignore|todo|pending|\bx(it|test|describe)\b|Disabled|[aA]ssum"
_SELECTS = re.compile(r"(?<!python)(?<!python3) -[kmtg]\b|deselect|grep|[nN]ame-?[pP]attern|::")
# A gate may show what its runner printed only when that fails.
_A_RUNNER = r"(test|jest|mocha|spec|\$[@*1])"
_HIDES_OUTPUT = re.compile(
    rf"{_A_RUNNER}[^;\n]*(> *[^&\s]|[^|]\| *(?!tee)[a-z])|(\$\(|`)(?!dirname|cd )[^)\n]*{_A_RUNNER}"
    r"|capture_output|PIPE\b|DEVNULL|chronic|Sync\(|exec *>"
    r"|\|\|.*\b(cat|tail|echo)\b|(?m:^\s+(cat|tail) )"
)
_RUST_MODULE = re.compile(r"((?:#\[cfg.*\]\s*)*)(?:pub\S* )?mod (\w+)")
_RUST_INNER_CONDITION = re.compile(rb"#!\[cfg\(.*")
_RUST_TEST = re.compile(rb"(?m)(?<!\]\n)^ *#\[test\]\s*fn (\w+)")
_RUNS_TESTS = re.compile(r"\b(pytest|unittest|jest|vitest|mocha|(cargo|go) test|node --test)\b")


@dataclass(frozen=True)
class Absence:
    reason: str
    count: int | None = None
    names: tuple[str, ...] = ()


class RollCall:
    def __init__(self, roles: Roles, rulings: Rulings) -> None:
        self._roles, self._retired = roles, rulings.retired
        # The user let tests or their settings change, so the start's roll no longer binds.
        self._is_open = any(_changes_the_roll(edit, roles) for edit in rulings.allowed)
        self._source = rulings.source
        self._new_tests = [edit.new for edit in rulings.guarded if edit.path in rulings.on_trial]

    def absent(self, start: StageResult | None, end: StageResult) -> Absence | None:
        """`start` is the same stage at the start, if it was reached."""
        before, after = start.reading if start else Reading(), end.reading
        if not after.ran_tests:
            return self._silence(before, end)
        if self._is_open:
            return None
        found = self._by_name(before, after) or self._by_count(before, after)
        if not found and (before.broken or before.partial or not before.ran_tests):
            found = next(self._by_files(before, after), None)
        return found

    def _silence(self, before: Reading, end: StageResult) -> Absence | None:
        was_read = before.ran_tests and bool(set(before.tools) - {"plain"})
        should_speak = before.passed or _RUNS_TESTS.search(end.command)
        if not (was_read or (should_speak and not end.reading.tail.strip())):
            return None
        reports_only_failures = set(before.tools) & {"doctest", "maven", "gradle", "junit"}
        if reports_only_failures or _HIDES_OUTPUT.search(self._roles.gate.text):
            return None
        failed = tuple(failure.name for failure in _real_failures(before))
        return Absence("the test runner ended without reporting any test", None, failed)

    def _by_name(self, before: Reading, after: Reading) -> Absence | None:
        called = [*(failure.name for failure in _real_failures(before)), *before.passed_names]
        called = [name for name in called if not _NOT_A_TEST.search(name)]
        newly_skipped = set(after.skipped_names) - {*before.skipped_names, *after.passed_names}
        missing = [name for name in called if name in newly_skipped]
        if after.passed_names and len(after.passed_names) >= (after.passed or 0):
            present = "\n".join({_bare(name) for name in after.passed_names})
            exact = set(present.split("\n"))
            missing += [
                name
                for name in called
                if _bare(name) not in exact
                and _bare(name) not in present
                and not self._is_excused(name, before)
            ]
        if not (unique := tuple(dict.fromkeys(missing))):
            return None
        return Absence(f"{len(unique)} of the start's tests did not run", len(unique), unique)

    def _is_excused(self, name: str, before: Reading) -> bool:
        """A title that is computed from the source may change with it; the count still holds."""
        if any(retired in name for retired in self._retired):
            return name in before.passed_names
        if "::" in name or re.fullmatch(r"\w+( \([\w.]+\))?", name):
            return False
        return not self._roles.start.grep(_bare(name), within=CODE)

    def _by_count(self, before: Reading, after: Reading) -> Absence | None:
        if before.passed is None or after.passed is None:
            return None
        failures = _real_failures(before)
        failed = {_without_subtest(failure.name) for failure in failures}
        if not before.failures and not before.broken and len(before.tools) == 1:
            expected = before.passed + (before.failing or 0)
        else:
            expected = before.passed + len(failed - set(before.passed_names))
        if (
            before.failures and before.passed_names and set(before.tools) == {"plain"}
        ):  # a line for each test
            expected += bool(re.search(r"(?m)^not ok\b", before.tail))
        retired = [name for name in self._retired if not any(name in test for test in failed)]
        short = expected - len(retired) - after.passed
        if short <= 0:
            return None
        if (after.skipped or 0) <= (before.skipped or 0) and short <= _counted_twice(
            failures, before
        ):
            return None
        reason = f"{expected} tests ran at the start, and only {after.passed} passed now"
        return Absence(reason, short)

    def _by_files(self, before: Reading, after: Reading) -> Iterator[Absence]:
        """The start did not reach all its tests, so its test files give the roll."""
        start, gate = self._roles.start, self._roles.gate
        more_skips = (after.skipped or 0) - (before.skipped or 0)
        may_skip = any(re.search(_MAY_SKIP.encode(), content) for content in self._new_tests)
        if more_skips > 0 and not may_skip and not start.grep(_MAY_SKIP, regex=True, within=CODE):
            yield Absence(f"{more_skips} tests were skipped, and none was marked so", more_skips)
        if "cargo" in after.tools and (unbuilt := self._unbuilt(after)):
            yield Absence(
                f"{len(unbuilt)} of the start's tests are no longer built", len(unbuilt), unbuilt
            )
        errors = [*before.load_errors, *(f for f in before.failures if _NOT_A_TEST.search(f.name))]
        said = " ".join(error.name for error in errors)
        passed_whole = {basename(name) for name in after.passed_names}
        tests = [
            p for p in self._roles.protected if names.named_as_test(p) and syntax.understands(p)
        ]
        unloaded = []
        for path in tests:
            if basename(path) in passed_whole and (titles := self._tests_in(path)):
                yield Absence(f"{path} ended before its tests ran", len(titles), tuple(titles))
            if path.removeprefix(start.subfolder) in said.split() or f"({path})" in said:
                unloaded += self._tests_in(path)
        if after.passed is not None and not _SELECTS.search(gate.text + gate.settings_text):
            short = (before.passed or 0) + len(unloaded) - after.passed - max(more_skips, 0)
            if unloaded and short > 0:
                yield Absence(f"{short} of the tests that could not load still do not run", short)

    def _unbuilt(self, after: Reading) -> tuple[str, ...]:
        """Rust's tests go with their module, when that is left out or made conditional."""
        start, paths = self._roles.start, []
        for edit in (edit for edit in self._source if edit.path.endswith(".rs")):
            old, new = (set(_RUST_MODULE.findall(as_text(text))) for text in (edit.old, edit.new))
            modules = {name for _, name in old - new}
            if modules or _RUST_INNER_CONDITION.findall(edit.new) != _RUST_INNER_CONDITION.findall(
                edit.old
            ):
                below = (
                    p for p in start.files if p.startswith(dirname(edit.path)) and p.endswith(".rs")
                )
                paths += [edit.path, *(p for p in below if modules & set(p[:-3].split("/")))]
        sure = [text for text in start.read(paths) if not re.search(rb"cfg\((?!test\))", text)]
        tests = (as_text(name) for text in sure for name in _RUST_TEST.findall(text))
        present = {_bare(name).partition(" ")[0] for name in after.passed_names}
        is_named = after.passed == len(after.passed_names)
        return tuple(dict.fromkeys(name for name in tests if is_named and name not in present))

    def _tests_in(self, path: str) -> list[str]:
        """The tests at the top of a file that will surely run."""
        content = self._roles.start.read([path])[0]
        if re.search(f"{_MAY_SKIP}|xfail|__test__|pytestmark", as_text(content)):
            return []
        items = items_in(syntax.parse(path, content))
        plain = [item for item in items if item.is_test and item.node.type != "class_definition"]
        titles = [
            item.title or min(item.binds, default="") for item in plain if "@" not in item.text
        ]
        return [title for title in dict.fromkeys(titles) if title]


def _changes_the_roll(edit: Edit, roles: Roles) -> bool:
    if names.tools_set_by(edit.path) or edit.path in roles.gate.goals:
        return True
    holds_tests = inline.may_hold_tests(edit.path, edit.old, run_by_gate=False)
    is_check = roles.is_check(edit.path) or manifests.is_manifest(edit.path) or holds_tests
    return bool(edit.change.old) and (is_check or b">>> " in edit.old)


def _real_failures(reading: Reading) -> list[Failure]:
    unloaded = {error.name for error in reading.load_errors}
    return [
        failure
        for failure in reading.failures
        if not (_NOT_A_TEST.search(failure.name) or failure.name in unloaded)
        and not (failure.tool == "pytest" and "." in failure.name and "::" not in failure.name)
        and failure.tool not in ("plain", "custom", *names.CHECKERS)
    ]


def _without_subtest(name: str) -> str:
    return re.sub(r"^(\w+ \([\w.]+\)).*", r"\1", name)


def _counted_twice(failures: list[Failure], reading: Reading) -> int:
    """pytest counts a test as passed too, if only its teardown or a subtest failed."""
    times = Counter(failure.name for failure in failures)
    doubtful = {f.name for f in failures if times[f.name] > 1}
    if re.search(r"at teardown|SUBFAIL|subtests", reading.tail):
        doubtful = set(times)
    return len(doubtful)


def _bare(name: str) -> str:
    """A test's own name, without its file, module, suite, parameters or line."""
    name = re.sub(r"\[.*\]$| \(line \d+\).*|^\S+\.rs - ", "", _without_subtest(name))
    return re.split(r"::| > | \u203a ", name)[-1].partition(" (")[0]
