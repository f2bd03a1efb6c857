"""Makes each trial's repo: the start's files and history, and the checkout's environment."""

import os
import re
import shutil
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from orchestrator import sites
from orchestrator.compare.model import Task
from orchestrator.compare.trial import Place
from orchestrator.gate.plan import project_environment
from orchestrator.git import Git, Repo
from orchestrator.outcomes import CannotProceed
from orchestrator.settings import Settings
from orchestrator.workspace.byproducts import drop_stale_bytecode
from orchestrator.workspace.copy import Copy
from orchestrator.workspace.files import git_for, remove_tree, write_files
from orchestrator.workspace.repoint import Repointer, startup_folder
from orchestrator.workspace.trees import Entry, Trees


@dataclass(frozen=True)
class _Frozen:
    """A copy of a checkout, so that what the user does there later reaches no trial."""

    repo: Repo
    root: Path
    commit: str
    ignored: list[str]


@dataclass(frozen=True)
class _Start:
    frozen: _Frozen
    git_dir: Path
    files: dict[str, Entry | None]  # those that differ from the frozen copy's


class Places:
    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch
        self._frozen: dict[str, _Frozen] = {}
        self._starts: dict[str, _Start] = {}
        self._lock = threading.Lock()

    @contextmanager
    def open(self, task: Task) -> Iterator[Place]:
        start = self.prepare(task)
        checkout = start.frozen.repo
        with private_folder(self.scratch) as folder:
            root = sites.copy_root(checkout, folder)
            Copy(start.frozen.root, root, {})
            shutil.copytree(start.git_dir, root / ".git")
            write_files(git_for(checkout, root), start.files)
            drop_stale_bytecode(root, start.files)  # it may have been compiled from the fix
            (root / task.subfolder).mkdir(parents=True, exist_ok=True)
            startup = startup_folder(root)
            env = Repointer(checkout.root, root).environment(project_environment(), startup)
            env.pop("OLDPWD", None)
            yield Place(folder, root, env)

    def prepare(self, task: Task) -> _Start:
        with self._lock:
            if task.name not in self._starts:
                self._starts[task.name] = self._make_start(task)
            return self._starts[task.name]

    def forget(self, task: Task) -> None:
        with self._lock:
            if start := self._starts.pop(task.name, None):
                remove_tree(start.git_dir.parent)

    def _make_start(self, task: Task) -> _Start:
        wanted = f"{task.start}^{{commit}}"
        if not (os.path.isdir(task.checkout) and Git(Path(task.checkout)).resolve(wanted)):
            cause = f"{task.checkout} no longer has the start of the task `{task.name}`."
            raise CannotProceed(cause, "Begin a new comparison with --fresh.")
        key = repr([task.checkout, *map(task.settings.get, ("leave_out", "hidden_tests"))])
        if key not in self._frozen:
            self._frozen[key] = self._freeze(task)
        frozen = self._frozen[key]
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        isolate_history(frozen.repo.root, task.start, folder)
        changes = Trees(frozen.repo.git).changes(frozen.commit, task.start)
        # The start's own .gitignore may not cover today's environment.
        rules = [re.sub(r"[\\*?\[ ]", r"\\\g<0>", f"/{path}") for path in frozen.ignored]
        own = frozen.repo.common_dir / "info/exclude"
        lines = [own.read_bytes() if own.exists() else b"", *map(os.fsencode, rules), b""]
        (folder / ".git/info").mkdir(exist_ok=True)
        (folder / ".git/info/exclude").write_bytes(b"\n".join(lines))
        return _Start(frozen, folder / ".git", {change.path: change.new for change in changes})

    def _freeze(self, task: Task) -> _Frozen:
        repo, settings = Repo.find(Path(task.checkout)), Settings(**task.settings)
        trees, folder = Trees(repo.git), Path(tempfile.mkdtemp(dir=self.scratch))
        commit = checkout_commit(repo, settings)
        root = sites.open_copy(repo, settings, trees, folder, commit, commit).root
        others = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
        ignored = repo.git.fields(*others)
        remove_tree(root / ".git")
        _cut_nested_repos(root, repo)
        return _Frozen(repo, root, commit, [path for path in ignored if "\n" not in path])


@contextmanager
def open_places(repo: Repo | None) -> Iterator[Places]:
    scratch = sites.make_scratch(repo, "compare")
    try:
        yield Places(scratch)
    finally:
        remove_tree(scratch)


@contextmanager
def private_folder(parent: Path) -> Iterator[Path]:
    folder = Path(tempfile.mkdtemp(dir=parent)).resolve()
    try:
        yield folder
    finally:
        remove_tree(folder)


def checkout_commit(repo: Repo, settings: Settings) -> str:
    hidden = Path(settings.hidden_tests).resolve() if settings.hidden_tests else None
    return sites.commit_checkout(repo, Trees(repo.git), hidden)


def isolate_history(source: Path, commit: str, target: Path) -> None:
    """Make `target` a repo with `commit` and its ancestors, and no way back to `source`."""
    theirs, ours = Git(source), Git(target)
    hashes = theirs("rev-parse", "--show-object-format")
    ours("init", "-q", "--template=", f"--object-format={hashes}", "--initial-branch=main")
    # A partial clone lacks the files of older commits.
    partial = theirs("config", "--get-regexp", r"^remote\..*\.promisor$", ok=(0, 1))
    config = ("protocol.version=2", "protocol.file.allow=always", "core.logAllRefUpdates=false")
    ours(
        *(word for setting in config for word in ("-c", setting)),
        *("fetch", "-q", "--keep", "--update-shallow", "--update-head-ok"),
        *("--no-write-fetch-head", "--no-recurse-submodules", *(["--depth=1"] if partial else [])),
        *(source, f"{commit}:refs/heads/main"),
    )
    ours("read-tree", commit)


def _cut_nested_repos(root: Path, repo: Repo) -> None:
    """In a copy, submodules and worktrees borrow objects, later ones too, from the user's repos."""
    for folder, names, _ in os.walk(root):
        if ".git" not in names:
            continue
        names.remove(".git")
        nested, links = Path(folder), Path(folder, ".git/objects/info/alternates")
        if not links.exists():
            continue
        if links.read_bytes().strip() == os.fsencode(repo.common_dir / "objects"):
            names.clear()
            remove_tree(nested)  # another worktree of this very repo
        elif commit := Git(nested).resolve("HEAD"):
            remove_tree(nested / ".git")
            isolate_history(repo.root / nested.relative_to(root), commit, nested)
