"""Tells untilgreen's own commits from all others, in any clone.

The seal is a trailer with a hash of the rest of the commit. Amending or rebasing keeps the
trailer but breaks the hash, so an edited commit counts as a person's.
"""

import hashlib

from orchestrator.git import Git

_TRAILER = b"\nUntilgreen-Seal: "


def sealed(git: Git, commit: str) -> str:
    """The same commit with a seal."""
    if is_sealed(git, commit):
        return commit
    content = _with_seal(git.raw("cat-file", "commit", commit))
    return git("hash-object", "-t", "commit", "-w", "--stdin", stdin=content)


def is_sealed(git: Git, commit: str) -> bool:
    content = git.raw("cat-file", "commit", commit)
    return content == _with_seal(content.rpartition(_TRAILER)[0])


def _with_seal(content: bytes) -> bytes:
    return content + _TRAILER + hashlib.sha256(content).hexdigest()[:20].encode() + b"\n"
