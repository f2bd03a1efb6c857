"""Files that tools leave behind, which are nobody's work."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from orchestrator.workspace.watcher import Difference

_CACHE = re.compile(
    r"(?:^|/)(?:(?:__pycache__|\.pytest_cache|\.mypy_cache|\.ruff_cache|\.hypothesis|\.nyc_output"
    r"|htmlcov|node_modules/\.(?:cache|vite|vite-temp))/"
    r"|(?:\.coverage(?:\.[^/]+)?|\.eslintcache|\.DS_Store|[^/]+\.(?:py[co]|tsbuildinfo))$)"
)
_INSTALLED = re.compile(r"(?:^|/)(?:\.git|\.venv|\.tox|\.nox|node_modules|[^/]+\.egg-info)(?:/|$)")
_MARKS_A_TOOL_FOLDER = ("/pyvenv.cfg", "/CACHEDIR.TAG")
_REPORT = re.compile(
    r"\.(?:log|lcov|prof|out)$|(?:^|/)coverage/"
    r"|(?:report|coverage|junit|result|lcov)[^/]*(?:/.*)?\.(?:xml|html|json|txt|info|png|tap)$",
    re.IGNORECASE,
)
_FORMATTABLE = re.compile(
    r"\.(?:pyi?|[cm]?[jt]sx?|vue|svelte|go|rs|java|kt|scala|rb|php|pl|pm|lua|swift|cs|exs?|dart"
    r"|[ch](?:pp|xx)?|cc|sh|sql|tf|proto|s?css|html|md|rst|json|ya?ml|toml|mod|sum|lock"
    r"|zig|nix|hs|mli?|elm|erl|clj[sc]?|jl|[rR]|mm?|fsx?|kts|gradle|groovy|astro|less|mdx|ipynb)$"
)


def is_cache(path: str) -> bool:
    return bool(_CACHE.search(path))


def is_report(path: str) -> bool:
    """Of a file that the gate wrote: it is output, not source that a formatter went over."""
    return bool(_REPORT.search(path)) or not _FORMATTABLE.search(path)


def is_reformatted(old: bytes, new: bytes) -> bool:
    """The same words, so the gate went over this file and did not produce it."""
    return Counter(re.findall(rb"\w+", old)) == Counter(re.findall(rb"\w+", new))


def made_by_tools(paths: Sequence[str]) -> set[str]:
    """Caches and installed packages among new files, for projects that do not ignore them."""
    folders = tuple(
        f"{os.path.dirname(path)}/" for path in paths if path.endswith(_MARKS_A_TOOL_FOLDER)
    )
    return {
        path
        for path in paths
        if is_cache(path) or _INSTALLED.search(path) or path.startswith(folders)
    }


class GateOutputs:
    """What the gate has been seen to write, so that it is known when the agent runs the gate."""

    def __init__(self, known: Iterable[str] = ()) -> None:
        self.known = set(known)

    def learn(self, written: Difference, paths: Iterable[str]) -> None:
        new_folders = set(written.new_folders)
        for path in paths:
            folder = f"{os.path.dirname(path)}/"
            if folder in new_folders:
                self.known.add(_by_kind(path))
            if not (folder in new_folders and is_report(path)):
                self.known.add(_by_name(path))

    def __contains__(self, path: str) -> bool:
        return _by_name(path) in self.known or _by_kind(path) in self.known

    def is_sure_of(self, path: str) -> bool:
        """Source that only lies among the gate's files is work if the gate needs it."""
        return _by_name(path) in self.known or (path in self and is_report(path))


def _by_kind(path: str) -> str:
    return f"{os.path.dirname(path)}/*{os.path.splitext(path)[1]}"


def _by_name(path: str) -> str:
    return re.sub(r"\d+", "#", path) if is_report(path) else path  # names may hold a time


def drop_stale_bytecode(root: Path, paths: Iterable[str]) -> list[str]:
    """Remove bytecode that is older than the last change of its source; return what went.

    Python itself compares only size and whole seconds, and so misses quick edits.
    """
    removed = []
    for folder in {path.rpartition("/")[0] for path in paths if path.endswith(".py")}:
        for cached in (root / folder / "__pycache__").glob("*.pyc"):
            source = root / folder / f"{cached.name.partition('.')[0]}.py"
            with suppress(OSError):
                if not source.exists() or source.stat().st_ctime_ns >= cached.stat().st_mtime_ns:
                    cached.unlink()
                    removed.append(str(cached.relative_to(root)))
    return removed
