"""Parts of the tests that lie away from them: helpers, and expected results."""

import re
from collections.abc import Callable
from posixpath import basename, dirname

from orchestrator.guard import names
from orchestrator.guard.start import Start

IsTest = Callable[[str], bool]

_PROJECT_FILE = re.compile(
    r"(?i).*\.(md|rst|toml|ini|cfg|html?|css|sql|lock|mod|sum|po|mo|j2|jinja|proto|tf)|[^.]*|\..*"
    r"|.*(config|setting|schema|requirements|package|compose|openapi|version|change|manifest).*"
)
_NAMED_AS_HELPER = re.compile(r"(?i)(?<![a-z])(test|helper|support|fixture|assert|check|harness)")
_ASSERTS_FOR_TESTS = re.compile(
    r"""(?m:^func .*\btesting\.TB?\b)|@pytest\.fixture|\(unittest\.TestCase\)"""
    r"""|(?s:def (assert|expect|check)_\w+.*\b(assert |AssertionError))"""
    r"""|(from |require\()["']((node:)?assert(/strict)?|chai|vitest|@jest/globals)["']"""
    r"""(?s:.*)\b(assert|expect|check)[A-Z]"""
)
_ASSERTS = re.compile(r"(?m)^\s+(assert\b|expect\(|raise AssertionError)")
_GIVES_A_RESULT = re.compile(r"\b(return|yield) +\S|\b(self|this)\.\w+ [-+]?= ")
_FINDS_FILES = re.compile(
    rb"(?i)__file__|__dirname|import\.meta|resources|glob|(read|list)_?dir|embed"
)
_IMPORT_LINE = re.compile(rb"(?m)^.*\b(?:import|require|use|package)\b.*")


def is_helper(start: Start, path: str, is_test: IsTest) -> bool:
    """It makes assertions, only tests use it, and it has no tests of its own."""
    if not _NAMED_AS_HELPER.search(path):
        return False
    text = start.text(path)
    only_asserts = _ASSERTS.search(text) and not _GIVES_A_RESULT.search(text)
    if not (only_asserts or _ASSERTS_FOR_TESTS.search(text)):
        return False
    if path.endswith(".go"):
        return f"{path.removesuffix('.go')}_test.go" not in start.files
    users = start.importers(dirname(path) + ".py" if path.endswith("__init__.py") else path)
    own_name = names.words_of(names.stem(path))
    is_tested = any(own_name <= names.words_of(names.stem(user)) for user in users)
    return bool(users) and all(map(is_test, users)) and not is_tested


def is_data(start: Start, path: str, is_test: IsTest) -> bool:
    """Only the tests read it, and it is not itself what they test."""
    hinted = names.named_as_answers(path) and not re.match(r"docs?/", path)
    if not hinted and _PROJECT_FILE.fullmatch(basename(path)):
        return False
    by_name = start.naming_file(basename(path))
    readers = sorted(by_name | start.naming_folder(basename(dirname(path))))
    tests = list(filter(is_test, readers))
    if not tests:
        return False
    if hinted:
        return all(map(is_test, by_name))
    return tests == readers and not _is_under_test(start, path, tests, is_test)


def _is_under_test(start: Start, path: str, tests: list[str], is_test: IsTest) -> bool:
    """Data is the product if the source beside it may load it, or if the tests use no source."""
    folder = dirname(path)
    source = [other for other in start.files if names.is_code(other) and not is_test(other)]
    if beside := [other for other in source if folder and dirname(other) == folder]:
        lies_by_its_test = folder in map(dirname, tests)
        return not lies_by_its_test or any(map(_FINDS_FILES.search, start.read(beside)))
    modules = {part for other in source for part in other.rpartition(".")[0].split("/")}
    lines = b" ".join(b" ".join(_IMPORT_LINE.findall(text)) for text in start.read(tests))
    return modules.isdisjoint(re.findall(r"[\w-]+", lines.decode(errors="replace")))
