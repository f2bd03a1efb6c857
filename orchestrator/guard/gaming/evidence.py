"""What the tests that failed at the start feed in and expect. Read only once there is a doubt."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath
from posixpath import basename, dirname

from tree_sitter import Node

from orchestrator.gate.reading import Failure
from orchestrator.gate.verdict import Verdict
from orchestrator.guard import inline, names, syntax
from orchestrator.guard.fresh import LARGEST_FILE, Fresh
from orchestrator.guard.items import Item, items_in
from orchestrator.guard.roles import Roles
from orchestrator.guard.start import CODE, as_text
from orchestrator.guard.syntax import Literal

_MOST_FILES = 40
_GROUP = re.compile(r"(describe|suite|context)\b")
_FIXTURES = re.compile(r"(^|/)(fixtures?|golden|expected|cases)/")
_TOKEN = re.compile(r""""((?:[^"\\\n]|\\.)*)"|'([^'\n]*)'|(?<![\w.])(\d+(?:\.\d+)?)(?!\w)""")


@dataclass(frozen=True)
class Case:
    """One failing test, with the constants and the data that it refers to."""

    name: str
    code: str
    values: frozenset[Literal]


class Evidence:
    def __init__(self, roles: Roles, start: Verdict, changed: Sequence[Fresh]) -> None:
        self.roles, self.changed = roles, changed
        self._was_green, self.reading = start.green, start.last.reading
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

    @cached_property
    def cases(self) -> list[Case]:
        if self._was_green:
            return []
        paths = self._test_files()
        units = [
            list(_units(items_in(syntax.parse(path, content))))
            for path, content in zip(paths, self.roles.start.read(paths), strict=True)
        ]
        for code in self.changed:
            units.append(list(_units(inline.tests_in(code.path, code.edit.old, run_by_gate=False))))
        fixtures = self._fixtures(paths)
        found = [case for items in units for case in self._cases_among(items, fixtures)]
        for failure in self.failures[:200]:
            told = f"{failure.name} {failure.message}"
            if failure.name != failure.place:
                found.append(Case(failure.name, "", frozenset(_tokens(told))))
        return found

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
        """What the `conftest.py` files above these tests define."""
        above = {str(place / "conftest.py") for test in tests for place in PurePath(test).parents}
        paths = sorted(above & self.roles.start.files.keys())
        roots = map(syntax.parse, paths, self.roles.start.read(paths), strict=True)
        return [item for root in roots for item in items_in(root)]

    def _cases_among(self, items: list[Item], fixtures: list[Item]) -> Iterator[Case]:
        helpers = (item for item in (*fixtures, *items) if not item.is_test)
        shared = {name: item for item in helpers for name in item.binds}
        for test in items:
            if not (self._may_have_failed(test) if test.is_test else not test.binds):
                continue
            mentioned = {*syntax.identifiers(test.node), "setUp"}
            used = [test, *(shared[name] for name in mentioned & shared.keys())]
            nodes = [node for item in used for node in (*item.attributes, item.node)]
            values = {value for node in nodes for value in syntax.literals(node)}
            values |= self._data_named(values)
            yield Case(_name(test) or "a failing test", test.text, frozenset(values))

    @property
    def _ran_all(self) -> bool:
        return self.reading.ran_tests and not (self.reading.broken or self.reading.partial)

    def _may_have_failed(self, test: Item) -> bool:
        name = _name(test)
        failed = (failure.name for failure in self.failures)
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


def _tokens(text: str) -> Iterator[Literal]:
    for double, single, number in _TOKEN.findall(text):
        yield float(number) if number else double or single
