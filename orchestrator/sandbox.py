"""`--sandbox`: bubblewrap around the gate and the agent."""

import os
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from orchestrator.outcomes import CannotProceed

_CONFINED = ("--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--unshare-pid")


@dataclass(frozen=True)
class Sandbox:
    program: str
    root: Path
    temp: Path

    @classmethod
    def around(cls, root: Path, temp: Path) -> Sandbox:
        temp.mkdir(exist_ok=True)
        return cls(require_bubblewrap(), root, temp)

    def for_gate(self, argv: Sequence[str]) -> list[str]:
        # /run holds the sockets of local services, which a network namespace does not cut off.
        caches = ("--setenv", "XDG_CACHE_HOME", str(self.temp))
        sockets = [str(path) for path in Path("/run").glob("*.sock") if path.is_socket()]
        hidden = [word for path in sockets for word in ("--ro-bind", "/dev/null", path)]
        return self._wrapped(argv, [], ["--unshare-net", *caches, *hidden])

    def for_agent(self, argv: Sequence[str], state: Sequence[Path]) -> list[str]:
        for path in state:
            if not path.exists() and not path.suffix:
                path.mkdir(parents=True, mode=0o700)
        # Codex starts a sandbox of its own, for which root, unlike other users, needs this.
        nested = [] if os.getuid() else ["--cap-add", "CAP_SETFCAP"]
        return self._wrapped(argv, state, nested)

    def _wrapped(self, argv: Sequence[str], state: Sequence[Path], more: list[str]) -> list[str]:
        writable = [str(path) for path in (self.root, self.temp, *state)]
        git_dir = str(self.root / ".git")
        return [
            *(self.program, *_CONFINED, "--die-with-parent", "--cap-drop", "ALL"),
            *(word for path in writable for word in ("--bind-try", path, path)),
            *("--ro-bind-try", git_dir, git_dir, "--setenv", "TMPDIR", str(self.temp)),
            *(*more, "--", *argv),
        ]


def require_bubblewrap() -> str:
    program = shutil.which("bwrap")
    if not program:
        remedy = "Install bubblewrap (Linux only), or drop --sandbox."
        raise CannotProceed("--sandbox needs `bwrap`, which is not on PATH.", remedy)
    trial = subprocess.run([program, *_CONFINED, "--unshare-net", "true"], capture_output=True)
    if trial.returncode:
        cause = f"bubblewrap cannot start: {trial.stderr.decode(errors='replace').strip()}"
        raise CannotProceed(cause, "Allow unprivileged user namespaces, or drop --sandbox.")
    return program
