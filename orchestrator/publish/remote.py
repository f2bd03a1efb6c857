"""A branch on a remote, and the commands that reach it. None prompts, and none can hang a run."""

import os
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from orchestrator import process
from orchestrator.git import Repo, without_git_location
from orchestrator.record.model import FETCHED_REFS
from orchestrator.text import ends_of, one_line

TIMEOUT_SECONDS = 600
_NO_PROMPTS = {"GIT_TERMINAL_PROMPT": "0", "GH_PROMPT_DISABLED": "1", "NO_COLOR": "1"}
_FORCED_TERMINAL = ("GH_FORCE_TTY", "CLICOLOR_FORCE")  # gh would colour its JSON
_GIT = ("git", "-c", "core.hooksPath=/dev/null", "-c", "gc.auto=0", "-c", "maintenance.auto=false")
_URL_LOGIN = re.compile(r"(?<=://)[^/@\s]+@")
_REVISION_SYNTAX = re.compile(r"[~^:*]|@\{")


class RemoteError(Exception):
    """Why the remote could not be read or written, as a phrase."""


def call(
    repo: Repo, *argv: str, env: dict[str, str] | None = None, timeout: float = TIMEOUT_SECONDS
) -> str:
    env = without_git_location(os.environ) | _NO_PROMPTS | (env or {})
    env = {name: env[name] for name in env.keys() - _FORCED_TERMINAL}
    with tempfile.TemporaryDirectory(prefix="untilgreen-") as folder:
        out, err = Path(folder, "out"), Path(folder, "err")
        exit_ = process.run(argv, cwd=repo.root, env=env, stdout=out, stderr=err, timeout=timeout)
        if exit_.code or exit_.ended:
            said = without_login(ends_of(err, 2000) or ends_of(out, 2000))
            raise RemoteError(exit_.ended or one_line(said).rstrip(".") or f"exit {exit_.code}")
        return out.read_text("utf-8", "surrogateescape")


def without_login(text: str) -> str:
    return _URL_LOGIN.sub("", text)


@dataclass(frozen=True)
class RemoteBranch:
    remote: str
    name: str

    def __str__(self) -> str:
        return f"{self.remote}/{self.name}"

    @property
    def ref(self) -> str:
        return f"refs/heads/{self.name}"

    def last_known(self, repo: Repo) -> str | None:
        return repo.git.resolve(f"refs/remotes/{self}")

    def tip(self, repo: Repo) -> str | None:
        """None if the remote has no such branch."""
        rows = call(repo, *_GIT, "ls-remote", "--", self.remote, self.ref).splitlines()
        return next((row.split()[0] for row in rows if row.endswith(f"\t{self.ref}")), None)

    def fetch(self, repo: Repo, into: str = "") -> str:
        """The newest commit. Moving `origin/main` would disarm the user's --force-with-lease."""
        into = into or f"{FETCHED_REFS}/{quote(str(self), safe='')}"
        (repo.common_dir / f"{into}.lock").unlink(missing_ok=True)  # left by a killed run
        alone = ("--refmap=", "--no-tags", "--no-prune", "--no-recurse-submodules")
        options = ("--quiet", "--no-write-fetch-head", *alone)
        call(repo, *_GIT, "fetch", *options, "--", self.remote, f"+{self.ref}:{into}")
        return repo.git("rev-parse", into)

    def push(self, repo: Repo, commit: str, replacing: str | None) -> None:
        """Fails if the branch is no longer at `replacing`."""
        lease = f"--force-with-lease={self.ref}:{replacing or ''}"
        options = ("--quiet", "--no-follow-tags", "--recurse-submodules=no", lease)
        call(repo, *_GIT, "push", *options, "--", self.remote, f"{commit}:{self.ref}")


def named_by(repo: Repo, name: str) -> RemoteBranch | None:
    """For `origin/main`, fetched before or not; `origin` alone is its default branch."""
    if is_local_branch(repo, name):
        return None
    if name.endswith("}") and not name.startswith("-"):
        name = repo.git("rev-parse", "--symbolic-full-name", name, ok=(0, 128))
    name = name.removeprefix("refs/remotes/")
    for remote in sorted(repo.git("remote").splitlines(), key=len, reverse=True):
        if name in (remote, f"{remote}/HEAD"):
            listing = call(repo, *_GIT, "ls-remote", "--symref", "--", remote, "HEAD")
            if not (default := re.match(r"ref: refs/heads/(.+)\t", listing)):
                raise RemoteError(f"{remote} has no default branch")
            return RemoteBranch(remote, default[1])
        if name.startswith(f"{remote}/") and not _REVISION_SYNTAX.search(name):
            return RemoteBranch(remote, name.removeprefix(f"{remote}/"))
    return None


def is_local_branch(repo: Repo, name: str) -> bool:
    return not _REVISION_SYNTAX.search(name) and bool(repo.git.resolve(f"refs/heads/{name}"))


def pushed_to(repo: Repo, branch: str) -> RemoteBranch | None:
    """Where a local branch is published: under its own name, or else as its upstream."""
    about = "--format=%(upstream:remotename) %(upstream:remoteref)"
    remote, _, ref = repo.git("for-each-ref", about, f"refs/heads/{branch}").partition(" ")
    remotes = repo.git("remote").splitlines()
    upstream = RemoteBranch(remote, ref.removeprefix("refs/heads/")) if remote in remotes else None
    likely = [remote] if upstream else sorted(remotes, key=lambda name: name != "origin")
    namesakes = (RemoteBranch(one, branch) for one in likely)
    return next((one for one in namesakes if one.last_known(repo)), upstream)


def holds(repo: Repo, tip: str, commit: str) -> bool:
    return not repo.git("rev-list", "-1", commit, f"^{tip}")
