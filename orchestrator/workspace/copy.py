"""The private copy of the checkout."""

import errno
import os
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from orchestrator.git import Git, GitError
from orchestrator.outcomes import CannotProceed
from orchestrator.workspace.files import copy_file, is_folder, remove_files, remove_tree
from orchestrator.workspace.repoint import Repointer, startup_folder

_CP = ("cp", "-a", "--reflink=auto") if sys.platform == "linux" else ("cp", "-ac")
_BATCH = 500
REMEDY = "List paths to skip under `leave_out` in untilgreen.toml, or use --in-place."


class Copy:
    def __init__(
        self, source: Path, root: Path, env: Mapping[str, str], leave_out: Sequence[Path] = ()
    ) -> None:
        self.source = source
        self.root = root
        self._repointer = Repointer(source, root)
        copy_folder(source, root, [source / ".git", *leave_out])
        self._mend(root, source)
        self.env = self._repointer.environment(env, startup_folder(root))

    def mapped(self, command: str) -> str:
        return self._repointer.command(command)

    def restore(self, paths: list[str]) -> list[str]:
        remove_files(self.root, paths)
        for path in paths:
            if os.path.lexists(original := self.source / path) and not is_folder(original):
                copy_file(original, self.root, path)
                self._repointer.file(self.root / path)
        return []

    def discard(self, paths: list[str]) -> None:
        remove_files(self.root, paths)

    def keep_safe(self, paths: list[str]) -> None:
        """Nobody but the gate writes here."""

    def _mend(self, folder: Path, original: Path) -> None:
        """Cut every tie to the checkout: links, git folders and installed paths."""
        with os.scandir(folder) as listing:
            entries = list(listing)
        for entry in entries:
            if entry.is_symlink():
                self._mend_link(Path(entry.path), original / entry.name)
            elif entry.name == ".git" and entry.is_file():
                os.unlink(entry.path)
                try:
                    share_history(original, folder)
                except GitError:  # not a repo after all, such as a test's sample
                    shutil.copy2(original / ".git", entry.path)
            elif entry.name == "pyvenv.cfg":
                self._repointer.virtualenv(folder)
            elif entry.is_dir() and entry.name != ".git":
                self._mend(Path(entry.path), original / entry.name)

    def _mend_link(self, link: Path, original: Path) -> None:
        target = Path(os.path.realpath(original))
        is_environment = link.name == "node_modules" or os.path.exists(target / "pyvenv.cfg")
        if is_environment and os.path.isdir(target) and not target.is_relative_to(self.source):
            link.unlink()  # through a link, `npm ci` or `uv run` would rewrite the user's
            copy_folder(target, link, [])
            Repointer(target, link).virtualenv(link)
            self._mend(link, target)
        else:
            self._repointer.link(link, original)


def copy_folder(source: Path, target: Path, leave_out: Sequence[Path]) -> None:
    jobs = _jobs(source, target, leave_out, depth=2)
    with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool:
        errors = [line for lines in pool.map(_copy, jobs) for line in lines]
    # No fault: a file that the user removed meanwhile, or that they cannot read either.
    errors = [
        line for line in errors if os.strerror(errno.EACCES) not in line or str(target) in line
    ]
    if errors := [line for line in errors if os.strerror(errno.ENOENT) not in line]:
        remove_tree(target)
        raise CannotProceed(f"The private copy cannot be made: {errors[0]}", REMEDY)


def _jobs(source: Path, target: Path, leave_out: Sequence[Path], depth: int) -> list[list[Path]]:
    """Arguments for `cp`, split so that several cores can share the work."""
    target.mkdir(parents=True, exist_ok=True)
    entries = [entry for entry in source.iterdir() if entry not in leave_out]
    jobs, whole = [], []
    for entry in entries:
        split = depth > 1 and len(entries) < 50 and os.access(entry, os.R_OK | os.W_OK)
        if is_folder(entry) and (split or any(path.is_relative_to(entry) for path in leave_out)):
            jobs += _jobs(entry, target / entry.name, leave_out, depth - 1)
            shutil.copymode(entry, target / entry.name)
        else:
            whole.append(entry)
    size = min(_BATCH, max(25, len(whole) // 4))
    return jobs + [[*whole[start : start + size], target] for start in range(0, len(whole), size)]


def _copy(paths: list[Path]) -> list[str]:
    env = {"PATH": os.defpath + os.pathsep + os.environ.get("PATH", ""), "LC_ALL": "C"}
    done = subprocess.run([*_CP, *paths], env=env, capture_output=True)
    return done.stderr.decode(errors="replace").splitlines() if done.returncode else []


def share_history(source: Path, target: Path, commit: str | None = None) -> None:
    """Make `target` a shared clone with no remote, at `commit`. It leaves the files alone.

    `git clone --shared` would not do: of a shallow repo it makes a clone that lacks `commit`.
    """
    theirs, ours = Git(source), Git(target)
    common_dir = Path(theirs("rev-parse", "--path-format=absolute", "--git-common-dir"))
    branch = theirs("symbolic-ref", "-q", "--short", "HEAD", ok=(0, 1)) or "untilgreen"
    hashes = theirs("rev-parse", "--show-object-format")
    fresh = ours.using(GIT_DEFAULT_REF_FORMAT="files")
    fresh("init", "-q", "--template=", f"--object-format={hashes}", f"--initial-branch={branch}")
    git_dir = target / ".git"
    (git_dir / "objects/info/alternates").write_bytes(os.fsencode(f"{common_dir}/objects\n"))
    kinds = ("refs/heads", "refs/remotes", "refs/tags")
    refs = theirs.raw("for-each-ref", "--format=%(objectname) %(refname)", *kinds)
    (git_dir / "packed-refs").write_bytes(refs)
    (git_dir / "info").mkdir(exist_ok=True)
    for name in ("shallow", "info/exclude"):
        if (common_dir / name).exists():
            shutil.copyfile(common_dir / name, git_dir / name)
    if commit := commit or theirs.resolve("HEAD"):
        ours("update-ref", "HEAD", commit)
        ours("read-tree", commit)
