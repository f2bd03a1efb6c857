"""Turns a folder's files into a git tree and back, with no effect on anyone's index."""

import os
import shutil
import stat
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from orchestrator.git import Git, Repo, nul_joined
from orchestrator.secrets import is_env_file
from orchestrator.workspace.byproducts import made_by_tools
from orchestrator.workspace.trees import SUBMODULE, Entry, Trees


def git_for(repo: Repo, root: Path) -> Git:
    """Git with the user's objects and settings, and the files in `root`."""
    return Git(root).using(GIT_DIR=repo.git_dir, GIT_WORK_TREE=root)


def snapshot(
    repo: Repo,
    root: Path,
    like: str | None = None,
    skip: Callable[[str], bool] = lambda _path: False,
) -> str:
    """The tree of what is in `root`: the files of `like`, or of the user's index, and new ones."""
    with Trees(git_for(repo, root)).index(like) as git:
        if not like and (repo.git_dir / "index").exists():
            shutil.copy2(repo.git_dir / "index", git.env["GIT_INDEX_FILE"])
        _unhide(git, root)
        git("add", "--update")
        others = git.fields("ls-files", "-z", "--others", "--exclude-standard")
        byproducts = made_by_tools(others)
        new = [
            path
            for path in others
            # A nested repo is listed as a folder; it and secrets stay out of commits.
            if not (path.endswith("/") or path in byproducts or is_env_file(path) or skip(path))
        ]
        if new:
            git("update-index", "-z", "--add", "--remove", "--stdin", stdin=nul_joined(new))
        return git("write-tree")


def _unhide(git: Git, root: Path) -> None:
    """Clear the index flags that hide edits, but not for files that a sparse checkout omits."""
    flagged = [row[2:] for row in git.fields("ls-files", "-z", "-v") if row[0] in "hsS"]
    if present := [path for path in flagged if os.path.lexists(root / path)]:
        for flag in ("--no-assume-unchanged", "--no-skip-worktree"):
            git("update-index", "-z", flag, "--stdin", stdin=nul_joined(present))


def write_files(git: Git, entries: Mapping[str, Entry | None]) -> None:
    """Make each path in git's work tree hold its entry, or nothing."""
    remove_files(git.cwd, [path for path, entry in entries.items() if entry is None])
    rows = [
        f"{entry.mode} {entry.oid}\t{path}"
        for path, entry in entries.items()
        if entry and entry.mode != SUBMODULE
    ]
    if rows:
        with Trees(git).index() as staged:
            staged("update-index", "-z", "--index-info", stdin=nul_joined(rows))
            staged("checkout-index", "--all", "--force")


def remove_files(root: Path, paths: Iterable[str]) -> None:
    folders: set[Path] = set()
    for path in paths:
        if is_inside(root, path) and not is_folder(root / path):
            with suppress(FileNotFoundError, NotADirectoryError), _writable((root / path).parent):
                (root / path).unlink()
            folders.update(Path(path).parents[:-1])
    remove_empty_folders(root, map(str, folders))


def remove_empty_folders(root: Path, folders: Iterable[str]) -> None:
    for folder in sorted(folders, key=len, reverse=True):
        with suppress(OSError):
            if not os.path.samefile(root / folder, os.curdir):
                (root / folder).rmdir()


def is_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


def is_inside(root: Path, path: str) -> bool:
    """False where a folder on the way has become a link, which could lead anywhere."""
    folder = (root / path).parent
    return os.path.realpath(folder) == str(folder)


def copy_file(source: Path, root: Path, path: str) -> None:
    """Put `source` at `path`, in place of whatever is there or in the way."""
    for parent in reversed(Path(path).parents[:-1]):
        if not is_folder(root / parent):
            (root / parent).unlink(missing_ok=True)
            (root / parent).mkdir()
    with _writable((root / path).parent):
        remove_tree(root / path)
        shutil.copy2(source, root / path, follow_symlinks=False)


@contextmanager
def _writable(folder: Path) -> Iterator[None]:
    """Some tools make their folders read-only, as Go does for modules."""
    mode = None if os.access(folder, os.W_OK) else folder.stat().st_mode
    if mode:
        folder.chmod(mode | stat.S_IWUSR)
    try:
        yield
    finally:
        if mode:
            folder.chmod(mode)


def remove_tree(path: Path) -> None:
    if not is_folder(path):
        path.unlink(missing_ok=True)
        return
    shutil.rmtree(path, ignore_errors=True)
    if path.exists():  # read-only folders, as in Go's module cache
        with suppress(OSError):
            path.chmod(0o700)
            for inner in path.iterdir():
                remove_tree(inner)
            path.rmdir()
