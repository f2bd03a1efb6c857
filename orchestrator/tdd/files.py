"""Tells a project's tests from its implementation, as the guard does."""

import re

from orchestrator.guard import names
from orchestrator.guard.roles import Roles
from orchestrator.guard.start import Start
from orchestrator.record.model import Run
from orchestrator.session import Session
from orchestrator.workspace.trees import Trees

MAX_HIDDEN = 200  # each costs an agent's CLI a rule or a mount
_DECLARATION = re.compile(
    r"(?m)^[ \t]*(?:(?:export|default|pub|public|static|async) )*"
    r"(?:(?:def|function\*?|func|fn) +(?:\(.*?\) )?(?!_)\w+[^\n(]{0,80}"
    r"\((?:[^()]|\([^()]*\)){0,400}\)(?: *-> *[^:{\n]+)?|(?:class|struct|enum|interface) +\w+)"
    r"|^export (?:const|let) \w+|^module\.exports *= *(?:\{[\w\s,]*\}|\w+)"
)


def roles_in(trees: Trees, run: Run, tree: str) -> Roles:
    return Roles(Start(trees, tree, run.subfolder), run.gate, protect=(), allow=())


def new_text(session: Session, tree: str) -> str:
    """That of all the files that the run has changed."""
    changes = session.trees.changes(session.workspace.base, tree)
    return b"\n".join(session.trees.read(change.new for change in changes)).decode(errors="replace")


def implementation(roles: Roles, spec: str) -> list[str]:
    """Its files, those that the spec seems to be about first."""
    words, protected = names.words_of(spec), set(roles.protected)
    paths = [path for path in roles.start.files if names.is_code(path) and path not in protected]

    def distance(path: str) -> tuple[bool, bool, int]:
        in_common = words & names.words_of(path.rpartition(".")[0])
        return path not in spec, not path.startswith(roles.start.subfolder), -len(in_common)

    return sorted(paths, key=distance)[:MAX_HIDDEN]


def outline(roles: Roles, paths: list[str]) -> str:
    """What a test needs to know in order to call the code: names and parameters, no bodies."""
    parts = []
    for path, content in zip(paths, roles.start.read(paths), strict=True):
        found = _DECLARATION.findall(content[:200_000].decode(errors="replace"))
        parts += [path.removeprefix(roles.start.subfolder), *(f"    {line}" for line in found)]
    return "\n".join(parts)
