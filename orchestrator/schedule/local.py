"""The shell line that starts a run on this machine, from an environment with nothing in it."""

import os
import pwd
import re
import shlex
import sys
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from orchestrator.secrets import Secrets

# What tells tools where their settings, logins and packages are.
_CARRIED = re.compile(
    r"UNTILGREEN_(?!ROUND$).+|XDG_(?:CONFIG|CACHE|DATA|STATE)_HOME|LANG|LC_ALL"
    r"|CLAUDE_CONFIG_DIR|CLAUDE_CODE_USE_.+|ANTHROPIC_.+|(?:CODEX|GEMINI_CLI|COPILOT)_HOME"
    r"|OPENAI_BASE_URL|GH_(?:CONFIG_DIR|HOST)|AWS_(?:PROFILE|REGION)|(?i:(?:HTTPS?|NO)_PROXY)"
    r"|SSL_CERT_FILE|NODE_EXTRA_CA_CERTS|VIRTUAL_ENV|CONDA_PREFIX|PYTHONPATH"
    r"|(?:JAVA|CARGO|RUSTUP|GEM)_HOME|GO(?:PATH|ROOT)"
)


@dataclass(frozen=True)
class LocalRun:
    folder: Path
    env: Mapping[str, str]
    env_file: Path | None
    arguments: list[str]

    def line(self, quote: Callable[[str], str] = shlex.quote) -> str:
        load = f"set -a && . {quote(str(self.env_file))} && " if self.env_file else ""
        variables = " ".join(f"{name}={quote(value)}" for name, value in self.env.items())
        command = " ".join(map(quote, [*_program(), *self.arguments]))
        return f"cd {quote(str(self.folder))} && {load}export {variables} && exec {command}"


def _program() -> list[str]:
    script = Path(sys.argv[0]).absolute()
    if script.name == "untilgreen":
        return [str(script)]
    return [sys.executable, "-P", "-m", "untilgreen"]


def carried_environment(secrets: Secrets) -> tuple[dict[str, str], list[str]]:
    """The variables to write into the entry, and the names of those too secret for that."""
    wanted = {name: value for name, value in os.environ.items() if _CARRIED.fullmatch(name)}
    withheld = [name for name, value in wanted.items() if secrets.found_in(value)]
    env = {"PATH": search_path()} | {
        name: wanted[name] for name in sorted(wanted) if name not in withheld
    }
    with suppress(KeyError):  # a container may run under an id that has no account
        if pwd.getpwuid(os.getuid()).pw_dir == str(Path.home()):
            return env, withheld
    return env | {"HOME": str(Path.home())}, withheld


def search_path(only_for: Iterable[str] | None = None) -> str:
    """PATH as it is now, less missing folders; or only its folders that hold these programs."""
    folders = [os.path.abspath(one) for one in os.get_exec_path() if one and os.path.isdir(one)]
    if only_for is not None:
        holders = {
            next((one for one in folders if os.access(Path(one, name), os.X_OK)), None)
            for name in only_for
        }
        folders = [one for one in folders if one in (*holders, "/usr/bin", "/bin")]
    return os.pathsep.join(dict.fromkeys(folders))
