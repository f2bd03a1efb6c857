"""Git commands that run no hook, need no identity and ignore the caller's own git state."""

import os
import shutil
import subprocess
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from orchestrator.outcomes import CannotProceed

# A hook or `git rebase --exec` sets these, and they would aim every command at its repo.
_LOCATION_VARIABLES = frozenset(
    f"GIT_{name}"
    for name in (
        *("DIR", "WORK_TREE", "INDEX_FILE", "COMMON_DIR", "PREFIX", "NAMESPACE", "DIFF_OPTS"),
        *("OBJECT_DIRECTORY", "ALTERNATE_OBJECT_DIRECTORIES", "EXTERNAL_DIFF"),
        *("LITERAL_PATHSPECS", "GLOB_PATHSPECS", "NOGLOB_PATHSPECS", "ICASE_PATHSPECS"),
    )
)
_OVERRIDES = (
    *("core.hooksPath=/dev/null", "core.fsmonitor=false", "core.splitIndex=false"),
    *("core.safecrlf=false", "core.sparseCheckout=false", "core.ignoreStat=false"),
    *("gc.auto=0", "maintenance.auto=false", "log.showSignature=false", "color.ui=false"),
)
_OPTIONS = tuple(word for override in _OVERRIDES for word in ("-c", override))


class GitError(Exception):
    """A git command failed; the message holds git's own."""


@cache
def _program() -> str:
    if not (found := shutil.which("git")):
        raise CannotProceed("git is not on PATH.", "Install git 2.32 or later.")
    return os.path.abspath(found)


def without_git_location(env: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in env.items() if name not in _LOCATION_VARIABLES}


def nul_joined(items: Iterable[str]) -> bytes:
    return os.fsencode("".join(f"{item}\0" for item in items))


@dataclass(frozen=True)
class Git:
    cwd: Path
    env: Mapping[str, str] = field(default_factory=dict)

    def using(self, **env: str | Path) -> Git:
        return replace(self, env={**self.env, **{name: str(env[name]) for name in env}})

    def raw(self, *args: str | Path, stdin: bytes = b"", ok: Iterable[int] = (0,)) -> bytes:
        # Plumbing is short-lived and frequent, and subprocess starts it 7 times faster than sh.
        env = {**without_git_location(os.environ), "LC_ALL": "C", "GIT_TERMINAL_PROMPT": "0"}
        done = subprocess.run(
            [_program(), *_OPTIONS, *args],
            cwd=self.cwd,
            env={**env, **self.env},
            input=stdin,
            capture_output=True,
        )
        if done.returncode not in ok:
            raise GitError(f"git {args[0]}: {done.stderr.decode(errors='replace').strip()}")
        return done.stdout

    def __call__(self, *args: str | Path, stdin: bytes = b"", ok: Iterable[int] = (0,)) -> str:
        return os.fsdecode(self.raw(*args, stdin=stdin, ok=ok)).removesuffix("\n")

    def fields(self, *args: str | Path, stdin: bytes = b"", ok: Iterable[int] = (0,)) -> list[str]:
        """The output of a command that was given `-z`."""
        return os.fsdecode(self.raw(*args, stdin=stdin, ok=ok)).split("\0")[:-1]

    def resolve(self, revision: str) -> str | None:
        return self("rev-parse", "-q", "--verify", "--end-of-options", revision, ok=(0, 1)) or None


@dataclass(frozen=True)
class Repo:
    """The user's repository."""

    root: Path
    git_dir: Path
    common_dir: Path  # shared by all linked worktrees
    subfolder: str  # where the command was started: "" or a path that ends in "/"

    @classmethod
    def find(cls, start: Path) -> Repo:
        places = ("--show-toplevel", "--git-dir", "--git-common-dir")
        try:
            root, git_dir, common_dir = (
                Path(Git(start)("rev-parse", "--path-format=absolute", place)) for place in places
            )
        except GitError as error:
            if "not a git repository" not in str(error):
                raise CannotProceed(str(error), "Make `git status` work here first.") from None
            raise CannotProceed(
                f"{start} is not inside a git repository.",
                "Change to the project's folder, or run `git init` in it.",
            ) from None
        inside = start.resolve().relative_to(root)
        return cls(root, git_dir, common_dir, f"{inside}/" if inside.parts else "")

    @property
    def git(self) -> Git:
        return Git(self.root)

    @property
    def cwd(self) -> Path:
        return self.root / self.subfolder
