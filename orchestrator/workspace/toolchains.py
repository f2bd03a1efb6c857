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
    folders = _upwards(copy, subfolder)
    untie_builds(copy, subfolder)
    _own_cargo_folders(copy, subfolder)
    if not any(os.path.lexists(folder / ".venv") for folder in folders):
        outer = copy.env.get("VIRTUAL_ENV") if installs else None
        if not copy.env.get("VIRTUAL_ENV"):
            outer = _managed_virtualenv(copy, folders)
        if outer and not Path(outer).is_relative_to(copy.root):
            _layer_over(Path(outer), cwd / ".venv", copy)


def untie_builds(copy: Copy, subfolder: str) -> None:
    # Cargo goes by file times alone, so it would take the checkout's binaries for the copy's.
    for source in Git(copy.root).fields("ls-files", "-z", "*.rs"):
        with suppress(OSError):
            os.utime(copy.root / source, follow_symlinks=False)
    for folder in _upwards(copy, subfolder):
        if (folder / "CMakeLists.txt").exists():
            for depth in ("", "*/", "*/*/"):
                for cache in folder.glob(f"{depth}CMakeCache.txt"):
                    Repointer(copy.source, copy.root).cmake_build(cache.parent)


def _upwards(copy: Copy, subfolder: str) -> list[Path]:
    cwd = copy.root / subfolder
    return [folder for folder in (cwd, *cwd.parents) if folder.is_relative_to(copy.root)]


def _own_cargo_folders(copy: Copy, subfolder: str) -> None:
    """In a shared folder, the user's own `cargo test` would run the agent's binaries."""
    manifests = Git(copy.root).fields("ls-files", "-z", "Cargo.toml", "*/Cargo.toml")
    if not manifests:
        return
    nearest = min(manifests, key=lambda path: (not path.startswith(subfolder), path.count("/")))
    ask = ("cargo", "metadata", "--no-deps", "--offline", "--format-version=1")
    about = json.loads(_answer(ask, cwd := (copy.source / nearest).parent) or "{}")
    places = {
        "CARGO_TARGET_DIR": about.get("target_directory", os.environ.get("CARGO_TARGET_DIR")),
        "CARGO_BUILD_BUILD_DIR": about.get("build_directory"),
    }
    own = (copy.root / nearest).with_name("target")
    for name, place in places.items():
        if place and not (cwd / place).resolve().is_relative_to(copy.source):
            if own.is_symlink():
                own.unlink()
            _make_ignored(own)
            copy.env[name] = str(own)


def _managed_virtualenv(copy: Copy, folders: list[Path]) -> str | None:
    for folder in folders:
        for ask, signs in _ASK_FOR_VIRTUALENV.items():
            files = (folder / name for name in signs if (folder / name).is_file())
            if any(signs[file.name] in file.read_bytes() for file in files):
                return _answer(ask, copy.source / folder.relative_to(copy.root))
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


def _answer(argv: tuple[str, ...], cwd: Path) -> str | None:
    with suppress(OSError, subprocess.SubprocessError):
        done = subprocess.run(
            argv, cwd=cwd, input=b"", capture_output=True, timeout=_ASK_SECONDS, check=True
        )
        return os.fsdecode(done.stdout).strip()
    return None
