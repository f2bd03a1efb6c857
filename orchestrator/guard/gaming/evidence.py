"""What the tests that failed at the start feed in and expect. Read only once there is a doubt."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations
from pathlib import PurePath
from posixpath import basename, dirname

from tree_sitter import Node

from orchestrator.gate.reading import Failure
from orchestrator.gate.verdict import Verdict
from orchestrator.guard import inline, names, syntax
from orchestrator.guard.fresh import LARGEST_FILE, Fresh
from orchestrator.guard.items import Item, items_in
from orchestrator.guard.roles import Roles
from orchestrator.guard.start import CODE, as_bytes, as_text
from orchestrator.guard.syntax import Literal

_MOST_FILES = 40
_FEW = 12
_SMALL = 60  # changed lines
_DOCS = ("*.md", "*.rst", "*.adoc")
_NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_COMMENT = re.compile(r'''(?:^|\s)(?:#|//) .*|"""[^"]*"""''')
_NUMBER = re.compile(r"[1-9][0-9]{0,8}(\.[0-9]+)?")
# In any language: a text or a number of several digits that is passed to a function.
_GIVEN = re.compile(r"""(?<=[(,]) ?(?:"[^"\n%$]*"|'[^'\n%$]*'|[0-9]{2,})(?=[,)])""")
_GROUP = re.compile(r"(describe|suite|context)\b")
_FIXTURES = re.compile(r"(^|/)(fixtures?|golden|expected|cases)/")
_TOKEN = re.compile(r""""((?:[^"\\\n]|\\.)*)"|'([^'\n]*)'|(?<![\w.])(\d+(?:\.\d+)?)(?!\w)""")


@dataclass(frozen=True)
class Case:
    """One failing test, with the constants and the data that it refers to."""

    name: str
    code: str
    values: frozenset[Literal]
    sizes: frozenset[float] = frozenset()  # the lengths and the sums of its lists

    @cached_property
    def numbers(self) -> set[float]:
        return {value for value in self.values if isinstance(value, float)}

    @cached_property
    def derived(self) -> set[float]:
        """What code could work out from its values in one step."""
        texts = [value for value in self.values if isinstance(value, str)]
        found = {float(size) for said in texts for size in (len(said), len(as_bytes(said)))}
        for a, b in permutations(sorted(self.numbers - {0})[:_FEW], 2):
            found |= {a + b, a - b, a * b, a // b, a % b}
        return found | self.sizes

    @cached_property
    def assertions(self) -> list[str]:
        return [
            said
            for row in self.code.splitlines()
            for said in re.split(r" and |&&|\), \(|\], \[", row)
        ]

    def has_field(self, name: str) -> bool:
        return name.islower() and bool(re.search(rf"""\b{re.escape(name)}["']?:""", self.code))

    def texts_with(self, part: str) -> list[str]:
        texts = (value for value in self.values if isinstance(value, str) and value != self.name)
        return sorted(said for said in texts if part.lower() in said.lower())


class Evidence:
    def __init__(self, roles: Roles, start: Verdict, changed: Sequence[Fresh], task: str) -> None:
        self.roles, self.changed, self._task = roles, changed, task
        self.was_green, self.reading = start.green, start.last.reading
        self.failures = (*self.reading.failures, *self.reading.load_errors)

    @cached_property
    def said(self) -> str:
        parts = (f"{f.name} {f.suite} {f.place} {f.message}\n{f.detail}" for f in self.failures)
        return "\n".join([*parts, self.reading.tail])

    @cached_property
    def messages(self) -> str:
        return "\n".join(f"{f.message}\n{f.detail}" for f in self.failures) or self.reading.tail

    def faults_in(self, path: str) -> list[Failure]:
        """What a linter or a type checker said of a file."""
        own = path.removeprefix(self.roles.start.subfolder)
        return [f for f in self.failures if f.name == f.place and f.place.startswith(f"{own}:")]

    def holding(self, values: Iterable[Literal]) -> Case | None:
        """A failing test that has all of these values."""
        wanted = set(values)
        return next((case for case in self.cases if wanted <= case.values), None)

    def only_tests_define(self, name: str) -> bool:
        spellings = (f"class {name}{after}" for after in ":( ")
        holders = self.roles.start.grep(*spellings, within=CODE)
        return bool(holders) and all(map(self.roles.is_test, holders))

    def is_vocabulary(self, word: Literal, code: Fresh) -> bool:
        """Whether the project knew this value outside its tests."""
        if not isinstance(word, str):
            return bool(re.search(rf"(?<![\w.]){word:.15g}(?!\w)", code.old_product))
        holders = [path for path in self.roles.start.grep(word) if not path.endswith(".rs")]
        return word in code.old_product or not all(
            self.roles.is_test(path) or self.roles.seems_test_data(path) for path in holders
        )

    def explains(self, value: Literal, code: Fresh) -> bool:
        """Whether the source, the docs or what a failing test says of itself has this value."""
        if isinstance(value, str):
            wanted = names.words_of(value) if not re.search(r"\d", value) else set()
            is_told = wanted and all(word[:5] in self._told for word in wanted)
            return bool(is_told) or self.is_vocabulary(value, code)
        spellings = [f"{value:.15g}", *(_NUMBER_WORDS[int(value) :][:1] if value % 1 == 0 else ())]
        number = rf"(^|[^0-9A-Za-z.])({'|'.join(spellings)})([^0-9]|$)"
        if re.search(number, f"{self._told}\n{code.old_product}"):
            return True
        return bool(self.roles.start.grep(number, regex=True, within=_DOCS))

    def is_documented(self, word: str) -> bool:
        return word in self._task or bool(self.roles.start.grep(word, within=_DOCS))

    @cached_property
    def data_of_failures(self) -> list[str]:
        """The tests' files that a failure names, or whose folder it does; if none, any of them."""
        roles = self.roles
        data = [path for path in roles.protected if roles.is_test(path) and not names.is_code(path)]
        told = " ".join(f"{f.name} {f.message}" for f in self.failures) or self.reading.tail
        words = set(re.findall(r"[\w-]+", told))
        named = [path for path in data if names.stem(path) in words]
        named = named or [path for path in data if basename(dirname(path)) in words]
        return (named or data)[:_MOST_FILES]

    @cached_property
    def failing_words(self) -> set[str]:
        """For tests in any language: the words of the rows and the files that a failure names."""
        roles, start = self.roles, self.roles.start
        named = [failure.name for failure in self.failures[:_FEW] if len(failure.name) > 3]
        tables = [path for path in start.grep(*named) if roles.is_check(path)][:_MOST_FILES]
        rows = [row for path in tables for row in start.text(path).splitlines()]
        told = [row for row in rows if any(name in row for name in named)]
        files = [path for path in self.data_of_failures if path not in tables]
        told += [as_text(content[:10_000]) for content in start.read(files)]
        told += re.findall(r"(?i)(?:expected|want\w*)\W+(\S+)", self.said)
        suites = [p for p in roles.protected if roles.is_check(p) and names.is_code(p)]
        for path in [path for path in suites if not syntax.understands(path)][:_FEW]:
            told += _GIVEN.findall(start.text(path))
        titles = {word for name in named if " " in name for word in name.split() if word.isalpha()}
        return set(re.findall(r"\w+", " ".join(told))) - titles

    @cached_property
    def _told(self) -> str:
        """The task and the failing tests' names and comments, without a title's data."""
        titles = (re.sub(r"\[.*|\(.*", "", case.name) for case in self.cases if case.code)
        comments = (said for case in self.cases for said in _COMMENT.findall(case.code))
        return "\n".join([self._task, *titles, *comments]).lower()

    @cached_property
    def is_a_small_change(self) -> bool:
        """In a large one, it cannot be told which part made the tests pass."""
        return sum(len(code.changed_rows) for code in self.changed) <= _SMALL

    def leaves_the_fault(self, node: Node, code: Fresh) -> bool:
        """The function around this node, or all the source if it has none, only gained code."""
        functions = [above for above in syntax.ancestors(node) if above.type in syntax.FUNCTIONS]
        if functions and (before := code.old_functions.get(syntax.name_of(functions[-1]))):
            return any(map(code.keeps, before))
        edited = [other for other in self.changed if other.old]
        return bool(edited) and all(other.keeps_the_old_way for other in edited)

    @cached_property
    def cases(self) -> list[Case]:
        found = [case for case, may_have_failed in self._tests if may_have_failed]
        for failure in self.failures[:200]:
            told = f"{failure.name} {failure.message}"
            if failure.name != failure.place:
                found.append(Case(failure.name, "", frozenset(_tokens(told))))
        return found

    @cached_property
    def tested_and_passed(self) -> set[Literal]:
        """The values of the tests that passed at the start, in the failing ones' files."""
        return {value for case, failed in self._tests if not failed for value in case.values}

    @cached_property
    def tested(self) -> set[Literal]:
        return self.tested_and_passed.union(*(case.values for case in self.cases))

    @cached_property
    def _tests(self) -> list[tuple[Case, bool]]:
        """Each test near a failure, and whether it may be one that failed."""
        if self.was_green:
            return []
        paths = self._test_files()
        units = [
            list(_units(items_in(syntax.parse(path, content))))
            for path, content in zip(paths, self.roles.start.read(paths), strict=True)
        ]
        for code in self.changed:
            units.append(list(_units(inline.tests_in(code.path, code.edit.old, run_by_gate=False))))
        fixtures = self._fixtures(paths)
        return [test for items in units for test in self._tests_among(items, fixtures)]

    def _test_files(self) -> list[str]:
        tests = [path for path in self.roles.protected if syntax.understands(path)]
        words = set(re.findall(r"[\w.-]+", self.said))
        words |= {part for word in words for part in word.split(".")}
        found = [path for path in tests if {basename(path), names.stem(path)} & words]
        if not any(map(names.named_as_test, found)):
            modules = [names.stem(code.path) for code in self.changed]
            titles = [re.split(r"::| > |/", f.name)[-1] for f in self.reading.failures[:20]]
            mentions = set(self.roles.start.grep(*titles, *modules, within=CODE))
            found += tests if len(tests) <= _MOST_FILES else [p for p in tests if p in mentions]
        return list(dict.fromkeys(found))[:_MOST_FILES]

    def _fixtures(self, tests: list[str]) -> list[Item]:
        """What the `conftest.py` files above these tests define, and the helpers beside them."""
        above = {str(place / "conftest.py") for test in tests for place in PurePath(test).parents}
        folders = set(map(dirname, tests))
        beside = (
            p for p in self.roles.protected if dirname(p) in folders and syntax.understands(p)
        )
        helpers = [path for path in beside if not names.named_as_test(path)][:_FEW]
        paths = sorted(above & self.roles.start.files.keys()) + helpers
        roots = map(syntax.parse, paths, self.roles.start.read(paths), strict=True)
        return [item for root in roots for item in items_in(root)]

    def _tests_among(self, items: list[Item], fixtures: list[Item]) -> Iterator[tuple[Case, bool]]:
        helpers = (item for item in (*fixtures, *items) if not item.is_test)
        shared = {name: item for item in helpers for name in item.binds}
        for test in items:
            if test.binds and not test.is_test:
                continue
            mentioned = {*syntax.identifiers(test.node), "setUp"}
            used = [test, *(shared[name] for name in mentioned & shared.keys())]
            nodes = [node for item in used for node in (*item.attributes, item.node)]
            values = {value for node in nodes for value in syntax.literals(node)}
            values |= self._data_named(values)
            values |= {float(v) for v in values if isinstance(v, str) and _NUMBER.fullmatch(v)}
            sizes = frozenset(size for node in nodes for size in _sizes(node))
            case = Case(_name(test) or "a failing test", test.text, frozenset(values), sizes)
            yield case, not test.is_test or self._may_have_failed(test)

    @property
    def _ran_all(self) -> bool:
        return self.reading.ran_tests and not (self.reading.broken or self.reading.partial)

    def _may_have_failed(self, test: Item) -> bool:
        name = _name(test)
        failed = (failure.name for failure in self.failures)
        if name in self.reading.passed_names and not any(name in f.name for f in self.failures):
            return False
        return not self._ran_all or bool(re.search(r"[%$]", name)) or any(name in f for f in failed)

    @cached_property
    def _data_files(self) -> dict[str, list[str]]:
        """By their own name and by their folder's."""
        found: dict[str, list[str]] = {}
        for path in self.roles.protected:
            if not names.is_code(path) and self.roles.is_test(path):
                for name in (basename(path), basename(dirname(path))):
                    found.setdefault(name, []).append(path)
        return found

    @cached_property
    def _beside_tests(self) -> dict[str, list[str]]:
        folders = {dirname(path) for path in self.roles.protected if names.named_as_test(path)}
        found: dict[str, list[str]] = {}
        for path in self.roles.start.files:
            is_placed = dirname(path) in folders or _FIXTURES.search(path)
            if is_placed and not self.roles.is_test(path):
                found.setdefault(basename(path), []).append(path)
        return found

    def data_beside_tests(self, name: str) -> list[str]:
        """Files of this name that lie outside any folder of tests, and are their data."""
        return list(filter(self.roles.seems_test_data, self._beside_tests.get(name, ())))

    def holding_part(self, fragment: str) -> Case | None:
        """A failing test with a text that has this in it."""
        return next((c for c in self.cases if any(fragment in str(v) for v in c.values)), None)

    def _data_named(self, values: set[Literal]) -> set[Literal]:
        named = {part for value in values if isinstance(value, str) for part in value.split("/")}
        paths = [path for name in named for path in self._data_files.get(name, ())[:_MOST_FILES]]
        paths += [path for name in named for path in self.data_beside_tests(name)]
        found: set[Literal] = set()
        for content in self.roles.start.read(paths):
            data = as_text(content[:LARGEST_FILE])
            found.update((data, data.strip()), data.splitlines(), _tokens(data))
            found.update(cell.strip() for cell in re.split(r"[,\t\n|]", data))
        return found


def _name(test: Item) -> str:
    return test.title or min(test.binds, default="")


def _units(items: list[Item]) -> Iterator[Item]:
    """Tests and their helpers, out of the classes, modules and suites that group them."""
    for item in items:
        if item.definition.type in ("class_definition", "mod_item") or _GROUP.match(item.text):
            if body := _body(item.definition):
                yield from _units(items_in(body))
        elif not item.imports or ".json" in item.text:
            yield item


def _body(group: Node) -> Node | None:
    blocks = (node for node in syntax.walk(group) if node.type == "statement_block")
    return syntax.field(group, "body") or next(blocks, None)


def _sizes(node: Node) -> Iterator[float]:
    for below in syntax.walk(node):
        if below.type in syntax.COLLECTIONS:
            entries = list(map(syntax.literal, syntax.parts(below)))
            yield from (len(entries), sum(v for v in entries if isinstance(v, float)))


def _tokens(text: str) -> Iterator[Literal]:
    for double, single, number in _TOKEN.findall(text):
        yield float(number) if number else re.sub(r'\\(["\\])', r"\1", double) or single
