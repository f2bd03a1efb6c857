"""Build folders and environments that would tie the private copy to the user's own."""

import json
import os
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

from orchestrator.git import Git
from orchestrator.workspace.copy import Copy
from orchestrator.workspace.repoint import Repointer

_ASK_SECONDS = 60
# These find a project's environment by its path, and would give the copy an empty one.
# With each, the files that show its use, and what they must hold.
_ASK_FOR_VIRTUALENV = {
    ("poetry", "env", "info", "--path"): {"poetry.lock": b"", "pyproject.toml": b"[tool.poetry"},
    ("pipenv", "--venv"): {"Pipfile": b""},
}


def untie(copy: Copy, subfolder: str, *, installs: bool = False) -> None:
    """`installs` says that a command of the gate or the set-up installs packages."""
    cwd = copy.root / subfolder
    folders = [folder for folder in (cwd, *cwd.parents) if folder.is_relative_to(copy.root)]
    repointer = Repointer(copy.source, copy.root)
    _cargo(copy, cwd)
    for folder in folders:
        if (folder / "CMakeLists.txt").exists():
            for depth in ("", "*/", "*/*/"):
                for cache in folder.glob(f"{depth}CMakeCache.txt"):
                    repointer.cmake_build(cache.parent)
    if not any(os.path.lexists(folder / ".venv") for folder in folders):
        outer = copy.env.get("VIRTUAL_ENV") if installs else None
        if not copy.env.get("VIRTUAL_ENV"):
            outer = _managed_virtualenv(copy, folders)
        if outer and not Path(outer).is_relative_to(copy.root):
            _layer_over(Path(outer), cwd / ".venv", copy)


def _cargo(copy: Copy, cwd: Path) -> None:
    """Cargo goes by file times alone, so it takes the checkout's binaries for the copy's."""
    if not (sources := Git(copy.root).fields("ls-files", "-z", "*.rs")):
        return
    for source in sources:
        with suppress(OSError):
            os.utime(copy.root / source, follow_symlinks=False)
    ask = ("cargo", "metadata", "--no-deps", "--offline", "--format-version=1")
    about = json.loads(_answer(ask, cwd, copy.env) or "{}")
    places = {
        "CARGO_TARGET_DIR": about.get("target_directory", os.environ.get("CARGO_TARGET_DIR")),
        "CARGO_BUILD_BUILD_DIR": about.get("build_directory"),
    }
    own = Path(about.get("workspace_root", cwd), "target")
    for name, place in places.items():
        # In a shared folder, the user's own `cargo test` would run the agent's binaries.
        if place and not (cwd / place).resolve().is_relative_to(copy.root):
            if own.is_symlink():
                own.unlink()
            _make_ignored(own)
            copy.env[name] = str(own)


def _managed_virtualenv(copy: Copy, folders: list[Path]) -> str | None:
    for folder in folders:
        for ask, signs in _ASK_FOR_VIRTUALENV.items():
            files = (folder / name for name in signs if (folder / name).is_file())
            if any(signs[file.name] in file.read_bytes() for file in files):
                return _answer(ask, copy.source / folder.relative_to(copy.root), dict(os.environ))
    return None


def _layer_over(outer: Path, own: Path, copy: Copy) -> None:
    """Activate a virtualenv that has the packages of `outer`, and keeps new installs to itself."""
    if not (outer / "pyvenv.cfg").is_file():
        return
    _make_ignored(own)
    shutil.copy(outer / "pyvenv.cfg", own)
    shutil.copytree(outer / "bin", own / "bin", True, shutil.ignore_patterns("activate_this.py"))
    (own / "lib64").symlink_to("lib")
    for packages in outer.glob("lib/*/site-packages"):
        (ours := own / packages.relative_to(outer)).mkdir(parents=True)
        for hook in (*packages.glob("*.pth"), *packages.glob("*.start")):
            shutil.copy(hook, ours)
    Repointer(outer, own).virtualenv(own)
    Repointer(copy.source, copy.root).virtualenv(own)
    for ours in own.glob("lib/*/site-packages"):  # first by name: the others may import from it
        (ours / "0-outer.pth").write_bytes(os.fsencode(outer / ours.relative_to(own)))
    path = f"{own / 'bin'}{os.pathsep}{copy.env.get('PATH', os.defpath)}"
    copy.env |= {"VIRTUAL_ENV": str(own), "PATH": path}


def _make_ignored(folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    (folder / ".gitignore").write_text("*\n")


def _answer(argv: tuple[str, ...], cwd: Path, env: dict[str, str]) -> str | None:
    with suppress(OSError, subprocess.SubprocessError):
        done = subprocess.run(
            argv, cwd=cwd, env=env, input=b"", capture_output=True, timeout=_ASK_SECONDS, check=True
        )
        return os.fsdecode(done.stdout).strip()
    return None
