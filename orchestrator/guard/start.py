"""The project as the run found it."""

import re
from collections.abc import Iterable, Mapping
from functools import cache, cached_property
from posixpath import splitext

from orchestrator.guard import names
from orchestrator.workspace.trees import Entry, Trees

CODE = tuple(f"*{suffix}" for suffix in names.CODE_SUFFIXES)


def as_text(content: bytes) -> str:
    return content.decode(errors="surrogateescape")


def as_bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


class Start:
    def __init__(self, trees: Trees, tree: str, subfolder: str) -> None:
        self.trees, self.tree, self.subfolder = trees, tree, subfolder
        self._lines_with = cache(self._find_lines_with)
        self.naming_folder = cache(self._naming_folder)

    @cached_property
    def files(self) -> Mapping[str, Entry]:
        return self.trees.files(self.tree)

    def read(self, paths: Iterable[str]) -> list[bytes]:
        return self.trees.read(self.files.get(path) for path in paths)

    def text(self, path: str) -> str:
        return as_text(self.read([path])[0])

    def grep(self, *patterns: str, regex: bool = False, within: Iterable[str] = ()) -> list[str]:
        """The text files that hold any of the patterns. `within` are git pathspecs."""
        wanted = "".join(f"{pattern}\n" for pattern in patterns if pattern)
        if not wanted:
            return []
        options = ("-l", "-z", "-I", "--full-name", "-E" if regex else "-F", "-f", "-")
        found = self.trees.git.fields(
            "grep", *options, self.tree, "--", *within, stdin=as_bytes(wanted), ok=(0, 1)
        )
        return [name.partition(":")[2] for name in found]

    def naming_file(self, name: str) -> set[str]:
        """The code that mentions a file's name. All names with one suffix share a search."""
        holders = self._lines_with(splitext(name)[1] or name)
        return {path for path, text in holders.items() if name in text}

    def _naming_folder(self, name: str) -> set[str]:
        spellings = (f"{a}{name}{b}" for a in "\"'/`" for b in "\"'/`" if name)
        return set(self.grep(*spellings, within=CODE))

    def _find_lines_with(self, text: str) -> dict[str, str]:
        paths = self.grep(text, within=CODE)
        return {
            path: "\n".join(row for row in as_text(content).split("\n") if text in row)
            for path, content in zip(paths, self.read(paths), strict=True)
        }

    def importers(self, path: str) -> list[str]:
        """The other files of code that seem to import this one."""
        name = re.sub(r"[^\w-]", ".", names.stem(path))
        if path.endswith(".py"):
            pattern = rf"^\s*(lazy )?(from|import) (.*[ .])?{name}([ .,]|$)"
        else:
            pattern = rf"""(from|import|require|include)[ (]*["'](.*/)?{name}(\.[a-z]+)?["']"""
        found = self.grep(pattern.replace(r"\s", "[[:space:]]"), regex=True, within=CODE)
        return [other for other in found if other != path]
