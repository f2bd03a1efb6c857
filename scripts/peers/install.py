"""Fills the work folder with the drivers, and with the only programs that they may find."""

import fcntl
import os
import shutil
import sys
from collections.abc import Collection
from pathlib import Path

from repairs.build import run

FIXTURES = Path(__file__).with_name("fixtures")
VERSIONS = {
    "ralphy": "4.7.2",
    "ralphify": "0.3.0",
    "ralph-runner": "0.1.0",
    "ralph-workflow": "0.9.30",
    "pytest": "8.4.2",
}
_WITH = {"ralph-workflow": ["gitpython==3.1.62"]}  # the newest needs git 2.52
_CHECKOUT = Path(__file__).parents[2]
_TOOLS = (
    "awk bash cat cp curl date env git grep head mkdir ps rm sed seq setsid sh sleep uname which"
)


def install(work: Path, names: Collection[str], python: str) -> None:
    """Those of `names` that need it. untilgreen is built anew each time, from this checkout."""
    tools = [*_TOOLS.split(), "bwrap", "uv", *(["node", "npm"] if "ralphy" in names else [])]
    if missing := [tool for tool in tools if not shutil.which(tool)]:
        sys.exit(f"The benchmark needs Linux and these programs: {', '.join(missing)}.")
    _hold(work)
    shutil.rmtree(work / "bin", ignore_errors=True)
    shutil.copytree(FIXTURES, work / "bin")
    for tool in tools:
        (work / "bin" / tool).symlink_to(str(shutil.which(tool)))
    for name in ("pytest", *names):
        target = work / "tools" / name
        if name == "untilgreen":
            _install_python_package(target, python, "--reinstall-package", name, str(_CHECKOUT))
        elif name == "ralphy":
            package = f"ralphy-cli@{VERSIONS[name]}"
            run(work, "npm", "install", "--ignore-scripts", "--prefix", target, package)
        elif name in VERSIONS:
            package = f"{name}=={VERSIONS[name]}"
            _install_python_package(target, python, package, *_WITH.get(name, []))


def _hold(work: Path) -> None:
    """Until this process ends. Two benchmarks in one folder would count each other's calls."""
    work.mkdir(parents=True, exist_ok=True)
    try:
        fcntl.flock(os.open(work, os.O_RDONLY), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        sys.exit(f"Another benchmark is using {work}. Wait for it, or give another --work.")


def _install_python_package(venv: Path, python: str, *wanted: str) -> None:
    """One environment each, since two of the peers install a command named `ralph`."""
    if not venv.exists():
        run(_CHECKOUT, "uv", "venv", "--no-project", "--python", python, venv)
    run(venv, "uv", "pip", "install", "--compile-bytecode", "--python", venv, *wanted)
