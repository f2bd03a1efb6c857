"""Which Python runs a project's tests, and what it can import."""

import json
import re
import shlex
from dataclasses import dataclass, replace
from pathlib import Path

from orchestrator.gate.detect.site import Site

_VENVS = (".venv", "venv", "env", ".env")
_LOCATE = """
import importlib.util, json, sys
specs = filter(None, map(importlib.util.find_spec, sys.argv[1:]))
print(json.dumps({s.name: s.origin or list(s.submodule_search_locations)[0] for s in specs}))
"""


@dataclass(frozen=True)
class Interpreter:
    run: str
    kind: str  # of project, such as "a uv project"
    modules: dict[str, str]  # where it finds those that it was asked about
    own: bool = True  # its environment was made for this project
    installs: bool = False  # it installs the project and its dependencies as it starts


def local_venv(site: Site) -> Path | None:
    marker = site.nearest(*(f"{name}/pyvenv.cfg" for name in _VENVS))
    return marker.parent if marker and (marker.parent / "bin/python").exists() else None


def choose(site: Site, needs_pytest: bool, wanted: list[str]) -> Interpreter:
    """The project's own environment if there is one, and otherwise what PATH offers."""

    def asked(run: str, kind: str, own: bool = True) -> Interpreter:
        answer = site.ask(f"{run} -B -c {shlex.join([_LOCATE, 'pytest', *wanted])}")
        return Interpreter(run, kind, json.loads(answer.rpartition("\n")[2] or "{}"), own)

    def will_do(interpreter: Interpreter) -> bool:
        return not needs_pytest or "pytest" in interpreter.modules

    kind = _kind(site)
    venv = local_venv(site)
    local = asked(site.word(venv / "bin/python"), kind) if venv else None
    if local and will_do(local):
        return local
    if kind == "a uv project" and (uv := site.tool("uv")):
        options = _uv_pytest_options(site) if needs_pytest else ""
        return Interpreter(f"{uv} run {options}python", kind, {}, installs=True)
    if local:
        return local
    # `poetry run` finds its environment by the project's path, so a copy would get an empty one.
    poetry = site.tool("poetry") if kind == "a Poetry project" else None
    if poetry and (environment := site.ask(f"{poetry} env info --path")):
        found = asked(shlex.quote(f"{environment}/bin/python"), kind)
        return replace(found, run=f"{poetry} run python") if site.portable else found
    names = [name for name in ("python3", "python") if site.which(name)] or ["python3"]
    first = asked(names[0], kind, own=False)
    others = (asked(name, kind, own=False) for name in names[1:])
    return first if will_do(first) else next(filter(will_do, others), first)


def _kind(site: Site) -> str:
    tools = site.table(site.nearest("pyproject.toml") or "pyproject.toml", "tool")
    if site.nearest("uv.lock") or "uv" in tools:
        return "a uv project"
    if site.nearest("poetry.lock") or "poetry" in tools:
        return "a Poetry project"
    return "a Python project"


def _uv_pytest_options(site: Site) -> str:
    """`uv run` installs the dev group unasked, but no other group and no extra."""
    manifest = site.nearest("pyproject.toml") or "pyproject.toml"

    def names_pytest(requirements: object) -> bool:
        return bool(re.search(r"'pytest\b", str(requirements)))

    groups = site.table(manifest, "dependency-groups")
    unasked = (
        site.table(manifest, "project").get("dependencies"),
        site.table(manifest, "tool", "uv").get("dev-dependencies"),
        groups.get("dev"),
    )
    if names_pytest(unasked):
        return ""
    extras = site.table(manifest, "project", "optional-dependencies")
    for option, lists in (("--group", groups), ("--extra", extras)):
        for name, requirements in lists.items():
            if names_pytest(requirements):
                return f"{option} {shlex.quote(name)} "
    return "--with pytest "
