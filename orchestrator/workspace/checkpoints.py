"""The folder that the agent works in, and the line between its work and everything else."""

import os
import shutil
import stat
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from orchestrator.git import Repo, nul_joined
from orchestrator.workspace.byproducts import (
    GateOutputs,
    drop_stale_bytecode,
    is_cache,
    is_reformatted,
    is_report,
    made_by_tools,
)
from orchestrator.workspace.files import git_for, remove_empty_folders, write_files
from orchestrator.workspace.git_view import GitView
from orchestrator.workspace.surroundings import Surroundings
from orchestrator.workspace.trees import SUBMODULE, Change, Trees
from orchestrator.workspace.watcher import Difference, Watcher


class Site(Protocol):
    """A private copy, or the checkout itself."""

    root: Path
    env: dict[str, str]

    def mapped(self, command: str) -> str:
        """`command` with paths into the checkout pointed at this site."""

    def restore(self, paths: list[str]) -> list[str]:
        """Give files that are in no commit their first content; return those that it cannot."""

    def discard(self, paths: list[str]) -> None: ...

    def keep_safe(self, paths: list[str]) -> None:
        """Called before files are overwritten that changed while the gate ran."""


@dataclass(frozen=True)
class Checkpoint:
    tree: str
    undone: list[str]  # changes that no commit could carry, caches apart
    beyond_repair: list[str]  # those of them that could not be undone


class Workspace:
    """The files of `tree` are work. Other files are environment, which the agent may not change."""

    def __init__(
        self, repo: Repo, site: Site, trees: Trees, base: str, scratch: Path, outputs: GateOutputs
    ) -> None:
        self.site = site
        self.root = site.root
        self.cwd = site.root / repo.subfolder
        self.trees = trees
        self.base = self.tree = base
        self.outputs = outputs
        self._git = git_for(repo, site.root)
        self._index, self._base_index = scratch / "index", scratch / "base-index"
        self._git.using(GIT_INDEX_FILE=self._base_index)("read-tree", base)
        self._indexed = ""  # the tree that `_index` holds
        self._view = GitView(repo, site.root, base, scratch)
        self._surroundings = None if site.root == repo.root else Surroundings(site.root)
        self._checked_out = time.time()
        self._base_files = trees.files(base)
        self._touched: set[str] = set()
        self._made_by_gate: set[str] = set()
        self._left_by: dict[str, set[str]] = {}  # what the gate wrote as it ran an agent's tree
        drop_stale_bytecode(self.root, self._base_files)
        self._watcher = Watcher(self.root)
        nested = [path for path, entry in self._base_files.items() if entry.mode == SUBMODULE]
        nested += [path.partition("/.git/")[0] for path in self.files() if "/.git/HEAD" in path]
        self._nested_repos = tuple(f"{path}/" for path in nested)

    def files(self) -> Iterable[str]:
        return self._watcher.files()

    def is_work(self, path: str) -> bool:
        return path in self._base_files or path in self._touched

    def checkpoint(self) -> Checkpoint:
        """Record the agent's work as a tree, and undo what it did outside that tree."""
        seen = self._watcher.look()
        strays = self._environment_among([path for path in seen.added if not self.is_work(path)])
        altered = [path for path in seen.changed + seen.removed if not self.is_work(path)]
        work = {*seen.added, *seen.changed, *seen.removed} - strays - set(altered)
        # What only the gate writes stays as it was, even where it is tracked.
        reports = [path for path in work if path in self._base_files and path in self.outputs]
        self._write(self.tree, reports)
        if work := work - set(reports):
            self._touched |= work
            self.tree = self._write_tree()
        rebuilt = {path for path in altered if is_cache(path) or path in self._made_by_gate}
        self.site.discard([*strays, *rebuilt])
        beyond_repair = self.site.restore([path for path in altered if path not in rebuilt])
        remove_empty_folders(self.root, seen.new_folders)
        stale = [*self._freshen(work), *drop_stale_bytecode(self.root, [*work, *altered])]
        self._watcher.accept([*strays, *altered, *stale, *seen.new_folders])
        undone = [
            path
            for path in sorted({*strays, *altered} - rebuilt)
            if not (is_cache(path) or path in self.outputs or "/.git/" in path)
        ]
        filled = {str(folder) for path in seen.added for folder in Path(path).parents}
        empty = [name for name in seen.new_folders if name[:-1] not in filled]
        undone += sorted(set(empty) - made_by_tools(empty) - self._ignored(empty))
        undone += self._surroundings.put_back() if self._surroundings else []
        return Checkpoint(self.tree, [*reports, *undone], beyond_repair)

    def missed_something(self) -> bool:
        """Whether files changed unseen. The next checkpoint then finds them."""
        return self._watcher.missed_something()

    def checkout(self, tree: str) -> None:
        paths = [change.path for change in self.trees.changes(self.tree, tree)]
        self._touched.update(paths)
        self._write(tree, paths)
        self._view.show(tree, self._index if tree == self._indexed else None)
        self.tree, self._checked_out = tree, time.time()

    def before_gate(self, tree: str) -> None:
        """Check `tree` out, without what the code of other trees wrote while the gate ran it."""
        others = [self._left_by.pop(other) for other in self._left_by.keys() - {tree}]
        left = {path for paths in others for path in paths if not self.is_work(path)}
        if left := {path for path in left if not self._is_cached(path)}:
            self.site.discard(sorted(left & self._made_by_gate))
            self.site.restore(sorted(left - self._made_by_gate))
            self._watcher.accept([*left, *drop_stale_bytecode(self.root, left)])
        self.checkout(tree)

    def after_gate(self, is_protected: Callable[[str], bool]) -> list[str]:
        """Learn what the gate wrote, and undo its writes to work files, which are returned."""
        seen = self._watcher.look()
        if self._surroundings:
            self._surroundings.accept()
        written = [*seen.added, *seen.changed]
        self._made_by_gate.update(path for path in seen.added if not self.is_work(path))
        self._learn(seen, [path for path in written if not self.is_work(path)])
        if self.tree != self.base:
            left = (path for path in (*written, *seen.removed) if not self.is_work(path))
            self._left_by.setdefault(self.tree, set()).update(left)
        rewritten = sorted(filter(self.is_work, [*written, *seen.removed]))
        if not rewritten:
            return []
        self.site.keep_safe(rewritten)
        self._touched.update(rewritten)
        changes = self.trees.changes(self.tree, self._write_tree())
        differing = [change.path for change in changes]
        # Only the start shows which tracked files are the gate's own.
        suspects = differing if self.tree == self.base else set(written) - self._base_files.keys()
        reports = {path for path in suspects if self.is_work(path) and is_report(path)}
        reports -= {one.path for one in changes if one.path in reports and self._reformats(one)}
        self._learn(seen, [path for path in reports if not is_protected(path)])
        self._write(self.tree, differing)
        return differing

    def without_outputs(self, tree: str) -> str:
        """`tree` less new files that seem to be the gate's, made when the agent ran it."""
        added = [change.path for change in self.trees.changes(self.base, tree) if not change.old]
        return self.trees.edit(tree, dict.fromkeys(path for path in added if path in self.outputs))

    def tidy(self) -> None:
        """Back to the start, but for ignored files that the gate wrote."""
        self.checkout(self.base)
        made = sorted(self._made_by_gate)
        self.site.discard(sorted(set(made) - self._ignored(made)))

    def _freshen(self, work: set[str]) -> list[str]:
        """A moved file keeps its old time, so make and cargo would not build it again."""
        aged = []
        for path in work:
            with suppress(OSError):
                if os.lstat(self.root / path).st_mtime < self._checked_out:
                    os.utime(self.root / path, follow_symlinks=False)
                    aged.append(path)
        return aged

    def _is_cached(self, path: str) -> bool:
        """A tagged folder, such as cargo's, is safe to reuse and slow to make again."""
        has = self._watcher.has
        return is_cache(path) or any(
            has(f"{folder}/CACHEDIR.TAG") and not has(f"{folder}/pyvenv.cfg")
            for folder in Path(path).parents
        )

    def _reformats(self, change: Change) -> bool:
        return bool(change.new) and is_reformatted(*self.trees.read([change.old, change.new]))

    def _learn(self, seen: Difference, paths: list[str]) -> None:
        self.outputs.learn(seen, set(paths) - made_by_tools(paths))

    def _write_tree(self) -> str:
        # An index without stat data makes git read each touched file, whatever its times say.
        shutil.copyfile(self._base_index, self._index)
        git = self._git.using(GIT_INDEX_FILE=self._index)
        present = {path for path in self._touched if self._is_storable(path)}
        if gone := self._touched - present:
            git("update-index", "-z", "--force-remove", "--stdin", stdin=nul_joined(gone))
        if present:
            git("update-index", "-z", "--add", "--replace", "--stdin", stdin=nul_joined(present))
        self._indexed = git("write-tree")
        return self._indexed

    def _is_storable(self, path: str) -> bool:
        if not self._watcher.has(path):
            return False
        mode = os.lstat(self.root / path).st_mode
        if stat.S_ISREG(mode) and not mode & stat.S_IRUSR:
            with suppress(OSError):
                os.chmod(self.root / path, mode | stat.S_IRUSR)
        return stat.S_ISREG(mode) or stat.S_ISLNK(mode)

    def _write(self, tree: str, paths: list[str]) -> None:
        if paths:
            newer = {change.path: change.new for change in self.trees.changes(self.base, tree)}
            entries = {path: newer.get(path, self._base_files.get(path)) for path in paths}
            write_files(self._git, entries)
            self.cwd.mkdir(parents=True, exist_ok=True)
            self._watcher.accept([*paths, *drop_stale_bytecode(self.root, paths)])

    def _environment_among(self, new: list[str]) -> set[str]:
        found = made_by_tools(new)
        found |= {path for path in new if path.startswith(self._nested_repos)}
        found |= set(filter(self.outputs.is_sure_of, new))
        return found | self._ignored([path for path in new if path not in found])

    def _ignored(self, paths: list[str]) -> set[str]:
        if not paths:
            return set()
        asked = nul_joined(f"./{path}" for path in paths)  # a leading ":" would be magic
        listed = self._git.fields(
            "check-ignore", "-z", "--no-index", "--stdin", stdin=asked, ok=(0, 1)
        )
        return {path[2:] for path in listed}
