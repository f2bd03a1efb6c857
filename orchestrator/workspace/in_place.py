"""`--in-place`: the agent works in the checkout, which is put back afterwards."""

import filecmp
import json
import os
import shutil
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from orchestrator.git import Repo
from orchestrator.workspace import stash
from orchestrator.workspace.byproducts import is_cache
from orchestrator.workspace.files import copy_file, is_inside, remove_files
from orchestrator.workspace.trees import Trees

MAX_BACKUP_BYTES = 10**9


class InPlace:
    def __init__(self, repo: Repo, env: Mapping[str, str], scratch: Path, set_aside: Path) -> None:
        self.root = repo.root
        self.env = dict(env)
        self._backup = scratch / "backup"
        self._set_aside = set_aside

    def back_up(self, paths: Iterable[str]) -> None:
        """Copy files that are in no commit, the least deep first, up to a limit."""
        room = min(MAX_BACKUP_BYTES, shutil.disk_usage(self._backup.parent).free // 2)
        for path in sorted((path for path in paths if not is_cache(path)), key=_depth):
            with suppress(OSError):
                if (size := os.lstat(self.root / path).st_size) <= room:
                    (self._backup / path).parent.mkdir(parents=True, exist_ok=True)
                    shutil.copy2(self.root / path, self._backup / path, follow_symlinks=False)
                    room -= size

    def mapped(self, command: str) -> str:
        return command

    def restore(self, paths: list[str]) -> list[str]:
        saved = {path for path in paths if os.path.lexists(self._backup / path)}
        for path in saved:
            with suppress(OSError):
                if filecmp.cmp(self._backup / path, self.root / path, shallow=False):
                    continue
            self.keep_safe([path])
            copy_file(self._backup / path, self.root, path)
        return [path for path in paths if path not in saved]

    def discard(self, paths: list[str]) -> None:
        self.keep_safe(paths)
        remove_files(self.root, paths)

    def keep_safe(self, paths: list[str]) -> None:
        """The change may be the user's own, made while the run went on."""
        for path in paths:
            if not is_cache(path) and is_inside(self.root, path):
                with suppress(OSError):
                    self._set_aside.mkdir(exist_ok=True)
                    copy_file(self.root / path, self._set_aside, path)


def _depth(path: str) -> int:
    return path.count("/")


def save_git_state(repo: Repo, folder: Path, run: str) -> None:
    folder.mkdir(exist_ok=True)
    if (repo.git_dir / "index").exists():
        shutil.copy2(repo.git_dir / "index", folder / "index")
    # A resumed run replaces its own entry.
    stashes = [entry for entry in stash.entries(repo) if not entry.message.endswith(run)]
    state = {"head": _head(repo), "refs": _refs(repo), "stashes": stashes}
    (draft := folder / "state.draft").write_text(json.dumps(state))
    draft.replace(folder / "state.json")


def head_has_moved(repo: Repo, folder: Path) -> bool:
    state = json.loads((folder / "state.json").read_text())
    head = state["head"]
    return bool(_head(repo) != head or _refs(repo).get(head) != state["refs"].get(head))


def restore_git_state(repo: Repo, folder: Path, keep_under: str) -> list[str]:
    """Undo what git commands did during the run; return a note for each thing put back."""
    state = json.loads((folder / "state.json").read_text())
    head, refs, now, git = state["head"], state["refs"], _refs(repo), repo.git
    notes = []
    for name in sorted(refs.keys() - now.keys()):
        git("update-ref", name, refs[name])
        notes.append(f"{name} was deleted during the run, and is back")
    if head in now and now[head] != refs.get(head):
        git("update-ref", f"{keep_under}/moved-head", now[head])
        git("update-ref", *([head, refs[head]] if head in refs else ["-d", head]))
        notes.append(f"{head} was moved back; its commits are at {keep_under}/moved-head")
    if _head(repo) != head:
        git(*(["symbolic-ref"] if "/" in head else ["update-ref", "--no-deref"]), "HEAD", head)
    present = {entry.commit for entry in stash.entries(repo)}
    for commit, message in reversed(state["stashes"]):
        if commit not in present:
            Trees(git).as_author("stash", "store", "-m", message, commit)
            notes.append(f"the stash entry `{message}` was dropped during the run, and is back")
    if (folder / "index").exists():
        os.replace(
            shutil.copy2(folder / "index", repo.git_dir / "index.ours"), repo.git_dir / "index"
        )
    else:
        (repo.git_dir / "index").unlink(missing_ok=True)
    shutil.rmtree(folder)
    return notes


def _head(repo: Repo) -> str:
    return repo.git("symbolic-ref", "-q", "HEAD", ok=(0, 1)) or repo.git("rev-parse", "HEAD")


def _refs(repo: Repo) -> dict[str, str]:
    rows = repo.git("for-each-ref", "--format=%(refname) %(objectname)", "refs/heads", "refs/tags")
    return dict(row.split(" ") for row in rows.splitlines())
