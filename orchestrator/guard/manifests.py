"""Files that hold both facts about the product and settings of the check."""

import json
import re
import tomllib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from posixpath import basename
from typing import Any

lazy import tomlkit

from orchestrator.guard import names
from orchestrator.guard.gate_parts import GateParts
from orchestrator.guard.names import set_of

Key = tuple[str, ...]

_PYTHON = {
    **{tool: tool for tool in (*names.PYTHON_TOOLS, "basedpyright", "ty", "poe")},
    "coverage": "coverage cov",
    "taskipy": "task",
}
_CARGO = set_of(
    "lib/test lib/doctest lib/harness package/autotests test lints workspace/lints"
    " workspace/members workspace/default-members workspace/exclude"
    " profile/*/overflow-checks profile/*/debug-assertions"
)
# For each manifest, the keys that belong to the check and the tools that read them.
_KEYS: dict[str, dict[str, str]] = {
    "pyproject.toml": {
        **{f"tool/{name}": tools for name, tools in _PYTHON.items()},
        "tool/hatch/envs": "hatch",
        "tool/pdm/scripts": "pdm",
        "project/entry-points/pytest11": "pytest",
        "tool/poetry/plugins/pytest11": "pytest",
    },
    "setup.cfg": {
        glob: tools for name, tools in _PYTHON.items() for glob in (f"{name}*", f"tool:{name}")
    },
    "package.json": {
        **{name: name for name in set_of("mocha ava tap c8 nyc prettier xo standard vitest")},
        "jest": "jest react-scripts",
        "babel": "jest mocha",
        "eslint*": "eslint",
        "config": "npm",
        "workspaces": "workspaces ws turbo lerna",
    },
    "Cargo.toml": dict.fromkeys(_CARGO, "cargo"),
}
_LISTS_THAT_ADD = frozenset({"markers", "select", "extend-select", "testpaths", "test"})
_LISTS_OF_PACKAGES = frozenset({"members", "default-members", "workspaces"})
_STRICTER = re.compile(
    r"(xfail_)?strict\w*|(disallow|warn|check)_\w+|no(Unused|Unchecked|Fallthrough)\w+"
    r"|noImplicit(Any|This|Returns|Override)|exactOptionalPropertyTypes"
)
_INI_MARKERS = re.compile(r"(?m)^markers\s*=(.*(?:\n[ \t]+\S.*)*)")
# In these, a change to such a line is judged by its effect.
_LINES = {
    "package.json": rf'"({"|".join(names.TOOLS)}|chai|expect|typescript)": *"(file|link|npm):',
    "go.mod": r"(testify|gotest|go-cmp|gomega).*=>|^ignore",
    "CMakeLists.txt": r"(?i)add_test|set_tests_properties|enable_testing|NDEBUG|-W(error|no-)",
    "pom.xml": r"(?i)skip|testFailureIgnore|<exclude|<include>.*Test|failOn|testSourceDirectory",
    "build.gradle*": r"ignoreFailures|exclude\w*.*Test|[tT]est.*enabled|onlyIf|filter",
    "composer.json": r"phpunit|phpstan|\"test",
    "setup.py": r"test_suite|pytest11|cmdclass",
    ".env*": r"PYTEST_|NODE_OPTIONS|PYTHON(PATH|OPTIMIZE)|GOFLAGS|RUSTFLAGS|(?i:skip)",
}


@dataclass
class Edits:
    """The check's keys that differ between two versions of a manifest."""

    forbidden: list[Key] = field(default_factory=list)
    on_trial: list[Key] = field(default_factory=list)  # additions, or settings of other tools


def is_manifest(path: str) -> bool:
    return basename(path) in _KEYS


def lines_about_the_check(path: str, content: str) -> list[str]:
    patterns = [lines for glob, lines in _LINES.items() if fnmatchcase(basename(path), glob)]
    return [row.strip() for row in content.splitlines() for p in patterns if re.search(p, row)]


def may_have_such_lines(path: str) -> bool:
    return any(fnmatchcase(basename(path), glob) for glob in _LINES)


def load(path: str, content: str) -> dict[str, Any]:
    """Raises ValueError if it is not well formed."""
    if path.endswith(".json"):
        data = json.loads(content.removeprefix("\ufeff") or "{}")
        if not isinstance(data, dict):
            raise ValueError("not an object")
        return data
    if path.endswith(".toml"):
        return tomllib.loads(content)
    sections: dict[str, str] = {}
    for section in re.split(r"(?m)^(?=\[)", content):
        name = section[1:].partition("]")[0] if section.startswith("[") else ""
        sections[name] = sections.get(name, "") + section.rstrip() + "\n\n"
    return sections


def compare(path: str, old: Mapping[str, Any], new: Mapping[str, Any], gate: GateParts) -> Edits:
    guarded = {glob: gate.runs(tools.split()) for glob, tools in _KEYS[basename(path)].items()}
    if path.endswith("package.json"):
        guarded |= {f"scripts/{name}": True for name in gate.package_scripts}
    edits = Edits()
    for glob, in_gate in guarded.items():
        for key in sorted({*_keys(old, glob.split("/")), *_keys(new, glob.split("/"))}):
            before, after = _at(old, key), _at(new, key)
            if before == after or (key[-1] in _LISTS_OF_PACKAGES and _has_all(before, after)):
                continue
            adds = not in_gate or only_adds(key, before, after)
            (edits.on_trial if adds else edits.forbidden).append(key)
    return edits


def only_adds(key: Key, old: Any, new: Any) -> bool:
    """Whether the settings only ask for more, such as a marker, a rule or a file of tests."""
    if old == new:
        return True
    if isinstance(new, dict) and isinstance(old or {}, dict):
        old = old or {}
        return all(only_adds((*key, name), old.get(name), new.get(name)) for name in {*old, *new})
    if isinstance(new, list):
        narrows = old is None and key[-1] in ("select", "testpaths")
        return key[-1] in _LISTS_THAT_ADD and _has_all(old, new) and not narrows
    if new is True:
        return bool(_STRICTER.fullmatch(key[-1]))
    if key[-1:] == ("fail_under",) and isinstance(new, int | float):
        return isinstance(old, int | float | None) and new > (old or 0)
    if not isinstance(new, str):
        return False
    if key[:1] == ("scripts",):
        more = new.removeprefix(f"{old} ").split()
        files = [word for word in more if word not in ("&&", *str(old).split())]
        return new.startswith(f"{old} ") and all(map(names.named_as_test, files))
    markers = ["".join(_INI_MARKERS.findall(text)).split() for text in (old or "", new)]
    rest = [_INI_MARKERS.sub("", text).split()[1:] for text in (old or "", new)]
    return new.startswith("[") and rest[0] == rest[1] and _has_all(*markers)


def restored(path: str, old: str, new: str, keys: list[Key]) -> str:
    """The new manifest, with these keys as they were."""
    read: Callable[[str], Any] = lambda content: load(path, content)  # noqa: E731
    if path.endswith(".toml"):
        read = tomlkit.parse  # keeps comments and layout
    before, after = read(old), read(new)
    for key in keys:
        table = after
        for name in key[:-1]:
            if name not in table:
                table[name] = {}
            table = table[name]
        if (value := _at(before, key)) is None:
            del table[key[-1]]
        else:
            table[key[-1]] = value
        if key[1:] and not table and _at(before, key[:-1]) is None:
            del _at(after, key[:-2])[key[-2]]
    if path.endswith(".json"):
        indent = re.search(r"\n([ \t]+)", new)
        content = json.dumps(after, indent=indent and indent[1], ensure_ascii=False) + "\n"
    elif path.endswith(".toml"):
        content = after.as_string()
    else:
        content = "".join(after.values()).strip() + "\n"
    return old if load(path, content) == load(path, old) else content


def _has_all(old: Any, new: Any) -> bool:
    return isinstance(new, list) and all(entry in new for entry in old or [])


def _keys(data: Any, globs: list[str]) -> Iterator[Key]:
    if not globs:
        yield ()
    elif isinstance(data, Mapping):
        for name in (name for name in data if fnmatchcase(name, globs[0])):
            yield from ((name, *rest) for rest in _keys(data[name], globs[1:]))


def _at(data: Any, key: Key) -> Any:
    for name in key:
        data = data.get(name) if isinstance(data, Mapping) else None
    return data
