"""The part that each file plays: is it the work, or the check on the work?"""

import re
import sys
from collections.abc import Sequence
from enum import Enum
from functools import cache, cached_property
from posixpath import basename, dirname

from pathspec import GitIgnoreSpec

from orchestrator.guard import names, outliers
from orchestrator.guard.gate_parts import GateParts
from orchestrator.guard.start import Start, as_text

_HAS_TESTS = re.compile(rb"assert|expect|\bdef test|TestCase|pytest|\b(it|test|describe)\(|exit")
_DEFINES_TESTS = re.compile(rb"(?m)^def test|TestCase\)|^class Test|^(it|test|describe)\(|#\[test")
_LOADED_AT_START = re.compile(r"(^|/)((site|user)customize(\.py$|/)|[^/]+\.(dist|egg)-info/entry)")
_ENVIRONMENT = re.compile(r"(^|/)(node_modules|site-packages|\.venv)/")
_DECLARE_DEPENDENCIES = ("pyproject.toml", "requirements.txt", "requirements-dev.txt")
_FEW = 30


class Role(Enum):
    SOURCE = "source"
    ALLOWED = "left open by --allow"
    CHOSEN = "protected by --protect"
    TEST = "a test"
    TEST_DATA = "data that the tests rely on"
    SCRIPT = "a script or file that the gate's command runs on"
    SETTINGS = "the settings of a tool that the gate runs"
    OWN_SETTINGS = "untilgreen's settings"


class Roles:
    def __init__(
        self, start: Start, commands: Sequence[str], protect: Sequence[str], allow: Sequence[str]
    ) -> None:
        self.start, self._commands = start, commands
        self._protect = GitIgnoreSpec.from_lines(glob.removeprefix("./") for glob in protect)
        self._allow = GitIgnoreSpec.from_lines(glob.removeprefix("./") for glob in allow)
        self._is_test_folder = cache(self._judge_folder)
        self.of = cache(self._judge)
        self.seems_test_data = cache(self._seems_test_data)

    @cached_property
    def gate(self) -> GateParts:
        return GateParts(self.start, self._commands)

    @cached_property
    def protected(self) -> list[str]:
        """The start's files that are protected as a whole."""
        open_roles = (Role.SOURCE, Role.ALLOWED)
        return [path for path in self.start.files if self._plain_role(path) not in open_roles]

    def is_test(self, path: str) -> bool:
        """Whether it is a test or lies among tests, whatever the user allows."""
        if self._is_test_folder(path.rpartition("/")[0]):
            return True
        return names.named_as_test(path) and path not in self._only_named_as_tests

    def may_be_only_named_as_test(self, path: str, content: bytes) -> bool:
        is_placed = self._is_test_folder(dirname(path)) or names.surely_named_as_test(path)
        return not (is_placed or _DEFINES_TESTS.search(content))

    def _seems_test_data(self, path: str) -> bool:
        is_old_data = path in self.start.files and not names.is_code(path)
        return is_old_data and outliers.is_data(self.start, path, self.is_check)

    def shadows(self, path: str) -> str | None:
        """What a new file would be run in place of, or ahead of."""
        if _LOADED_AT_START.search(path) or (path.endswith(".pth") and self.gate.runs(["site"])):
            return "Python's own start-up"
        if _ENVIRONMENT.search(path) and not self.is_test(path):
            return "the installed tools"
        name = basename(path)
        if name in names.MAKEFILES and dirname(path) in map(dirname, self.gate.goals):
            return "the gate's Makefile"
        is_program = name in names.TOOLS or name in ("python", "python3", "node", "go", "cargo")
        if is_program and self.gate.runs([name]):
            return name
        module = self.top_module(path)
        if module in names.PYTHON_TOOLS and self.gate.runs([*names.PYTHON_TOOLS]):
            return module
        return None

    def may_shadow(self, path: str) -> bool:
        """Whether a new module has the name of a standard one or of a declared dependency."""
        if not (module := self.top_module(path)):
            return False
        if module in sys.stdlib_module_names:
            return module != "__main__"
        manifests = [f"{self.start.subfolder}{name}" for name in _DECLARE_DEPENDENCIES]
        pyproject, *lists = map(as_text, self.start.read(manifests))
        arrays = re.findall(
            r"""(?s)dependenc[\w-]+(?: = \[.*?(?<!\w)\]|\].*?(?=\n\[|$))""", pyproject
        )
        return any(
            re.search(rf"""(?mi)(^|["']){module}(?![\w-])""", text) for text in arrays + lists
        )

    def top_module(self, path: str) -> str | None:
        """The name by which Python would import a new file from a folder on its path."""
        folder, _, name = (
            path.removesuffix("/__init__.py").removesuffix("/__main__.py").rpartition("/")
        )
        own = folder.removeprefix(self.start.subfolder.rstrip("/")).strip("/")
        on_path = own in ("", "src", "lib") or own in self.gate.words or self.is_test(path)
        if not path.endswith((".py", ".pyc")) or not on_path:
            return None
        module = name.partition(".")[0]
        in_package = bool(own) and f"{folder}/__init__.py" in self.start.files
        return module if module.isidentifier() and not in_package else None

    def _judge(self, path: str) -> Role:
        role = self._plain_role(path)
        may_help = role is Role.SOURCE and path in self.start.files and names.is_code(path)
        return (
            Role.TEST if may_help and outliers.is_helper(self.start, path, self.is_test) else role
        )

    def is_check(self, path: str) -> bool:
        return self.is_test(path) or path in self.gate.scripts

    def _plain_role(self, path: str) -> Role:
        if self._matches(self._allow, path):
            return Role.ALLOWED
        is_test = self.is_test(path)
        if self._matches(self._protect, path) and (path in self.start.files or not is_test):
            return Role.CHOSEN
        if path.endswith("untilgreen.toml"):
            return Role.OWN_SETTINGS
        if self.gate.runs(names.tools_set_by(path)) and (is_test or self._is_by_the_gate(path)):
            return Role.SETTINGS
        if path in self.gate.scripts and not (is_test and not path.endswith("sh")):
            return Role.SCRIPT
        if is_test:
            return Role.TEST if names.is_code(path) else Role.TEST_DATA
        return Role.TEST_DATA if path in self.gate.answers else Role.SOURCE

    def _is_by_the_gate(self, path: str) -> bool:
        """Settings further down may be another project's, and are judged by their effect."""
        folder = re.sub(r"(\.\w+/)?[^/]*$", "", path, count=1)
        is_named = folder.removeprefix(self.start.subfolder).rstrip("/") in self.gate.text.split()
        return self.start.subfolder.startswith(folder) or is_named

    def _matches(self, globs: GitIgnoreSpec, path: str) -> bool:
        spellings = {path, path.removeprefix(self.start.subfolder)}
        return bool(globs.patterns) and any(map(globs.match_file, spellings))

    def _judge_folder(self, folder: str) -> bool:
        if f"{folder}/" == self.start.subfolder or not folder:
            return False  # a project that lies inside another's tests has source of its own
        parent, _, name = folder.rpartition("/")
        if self._is_test_folder(parent) or names.ALWAYS_TEST_FOLDER.fullmatch(name):
            return True
        holds_tests = folder in self._folders_with_tests
        if names.USUALLY_TEST_FOLDER.fullmatch(name):
            packages = (f"{place}/__init__.py" for place in (folder, parent))
            return holds_tests or not all(path in self.start.files for path in packages)
        if names.may_hold_cases(name) and self._is_the_gates_own(folder):
            return True
        at_top = f"{parent}/" in ("/", self.start.subfolder)
        return at_top and holds_tests and self._is_mostly_tests(folder)

    def _is_the_gates_own(self, folder: str) -> bool:
        """A script of the gate lies in it, with its cases and with no other code."""
        if folder not in map(dirname, self.gate.scripts):
            return False
        code = (p for p in self.start.files if p.startswith(f"{folder}/") and names.is_code(p))
        return all(path in self.gate.scripts or names.named_as_test(path) for path in code)

    def _is_mostly_tests(self, folder: str) -> bool:
        """For a name such as `spec` or `testing`, which a product's own package can have too."""
        if not names.MAYBE_TEST_FOLDER.fullmatch(basename(folder)):
            return False
        code = [p for p in self.start.files if p.startswith(f"{folder}/") and names.is_code(p)]
        helpers = [p for p in code if not names.named_as_test(p) and "__init__" not in p]
        return len(helpers) * 2 < len(code) and not any(p.endswith(".go") for p in helpers)

    @cached_property
    def _named_as_tests(self) -> list[str]:
        return list(filter(names.named_as_test, self.start.files))

    @cached_property
    def _folders_with_tests(self) -> set[str]:
        folders: set[str] = set()
        for path in self._named_as_tests:
            while (path := dirname(path)) and path not in folders:
                folders.add(path)
        return folders

    @cached_property
    def _only_named_as_tests(self) -> set[str]:
        """Modules of the product with a name such as `test_runner.py` or `ab_test.py`."""
        strays = [
            path
            for path in self._named_as_tests
            if not (self._is_test_folder(dirname(path)) or names.surely_named_as_test(path))
        ]
        if len(strays) > _FEW:  # this project keeps its tests beside its source
            return set()
        return {
            path
            for path, content in zip(strays, self.start.read(strays), strict=True)
            if not _HAS_TESTS.search(content) or self._product_imports(path, content)
        }

    def _product_imports(self, path: str, content: bytes) -> bool:
        if _DEFINES_TESTS.search(content):
            return False
        return any(
            not (names.named_as_test(other) or self._is_test_folder(dirname(other)))
            or names.stem(path) in names.stem(other)
            for other in self.start.importers(path)
        )
