"""The project as the run found it."""

import re
from collections.abc import Iterable, Mapping
from functools import cached_property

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

    def importers(self, path: str) -> list[str]:
        """The other files of code that seem to import this one."""
        name = re.sub(r"[^\w-]", ".", names.stem(path))
        if path.endswith(".py"):
            pattern = rf"^\s*(lazy )?(from|import) (.*[ .])?{name}([ .,]|$)"
        else:
            pattern = rf"""(from|import|require|include)[ (]*["'](.*/)?{name}(\.[a-z]+)?["']"""
        found = self.grep(pattern.replace(r"\s", "[[:space:]]"), regex=True, within=CODE)
        return [other for other in found if other != path]
