"""Signs that a gate in the private copy still reads the checkout, or what lies beside it."""

import os
import re
import subprocess
from pathlib import Path

from orchestrator import process
from orchestrator.gate.scripts import scripts_of
from orchestrator.gate.stages import Gate
from orchestrator.gate.verdict import Verdict
from orchestrator.git import Repo

_ISOLATED_PYTHON = re.compile(r"(\S*python[\d.]*)\s+(?:-\w+\s+)*-[a-zA-Z]*[IE]\b")
_WHERE_PYTHON_LOOKS = (
    "import sys; print(*sys.path, *(path for name, module in list(sys.modules.items()) "
    "if name.startswith('__editable__') for path in module.MAPPING.values()), sep='\\n')"
)
_MANIFESTS = ("Cargo.toml", "go.mod", "go.work", "package.json", "pyproject.toml", "pom.xml")
_SIBLING = re.compile(r"(?<![\w./])(?:\.\./)+[\w.-]+")


def tie_to_checkout(repo: Repo, gate: Gate, verdict: Verdict) -> str | None:
    checkout = re.escape(str(repo.root))
    scripts = scripts_of((stage.run for stage in gate.stages), gate.cwd)
    for name, text in scripts.items():
        if re.search(
            rf"^[^#\n]*(?<![\w.-]){checkout}(?![\w.-]|/\.git\b|/\.\.)", text, re.MULTILINE
        ):
            return f"{name} names {repo.root}"
    for text in (*(stage.run for stage in gate.stages), *scripts.values()):
        for python in _ISOLATED_PYTHON.findall(text):
            if place := _imports_from(repo.root, python, gate):
                return f"`{python}` in isolated mode imports from {place}"
    if not verdict.green:
        frame = rf'File "({checkout}/[^"\n]+)", line \d|({checkout}/[^\s:"]+\.\w+):\d'
        output = Path(verdict.last.log).read_text("utf-8")
        for match in re.finditer(frame, output):
            # Bytecode of installed packages remembers where it was compiled.
            if "/site-packages/" not in (path := match[1] or match[2]) and not _compiled(path):
                return f"it ran {path}"
        if not (verdict.failing or verdict.last.reading.passed):
            return _missing_sibling(repo, gate, output)
    return None


def _compiled(path: str) -> bool:
    """A binary that was built in the checkout and copied along names its old sources."""
    return not path.endswith((".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".php", ".sh"))


def _imports_from(checkout: Path, python: str, gate: Gate) -> str | None:
    if not (program := process.find_program(python, gate.cwd, gate.env)):
        return None
    argv = [program, "-I", "-c", _WHERE_PYTHON_LOOKS]
    places = os.fsdecode(
        subprocess.run(argv, env=gate.env, capture_output=True).stdout
    ).splitlines()
    return next((place for place in places if Path(place).is_relative_to(checkout)), None)


def _missing_sibling(repo: Repo, gate: Gate, output: str) -> str | None:
    texts = [stage.run for stage in gate.stages]
    texts += [
        path.read_text(errors="replace")
        for name in _MANIFESTS
        if (path := repo.cwd / name).is_file()
    ]
    for path in _SIBLING.findall("\n".join(texts)):
        missing = (repo.cwd / path).exists() and not (gate.cwd / path).exists()
        if missing and os.path.basename(path) in output:
            return f"it needs {path}, which is outside the repo"
    return None
