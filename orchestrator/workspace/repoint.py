"""Points installed paths, links and variables at the copy instead of the checkout."""

import math
import os
import re
import shlex
import shutil
from collections.abc import Mapping
from pathlib import Path

_INSTALLED_PATHS = (
    *("pyvenv.cfg", "bin/*"),
    *(f"lib/*/site-packages/{name}" for name in ("*.pth", "*.egg-link", "*editable*.py")),
    "lib/*/site-packages/*.dist-info/direct_url.json",
)
_MAX_SCRIPT_BYTES = 1_000_000
_CMAKE_FILE = re.compile(
    r"(?:CMake(?!Lists)\w+\.txt|link\.txt|Makefile2?|\.(?:cmake|make|ninja|d))$"
)


def startup_folder(root: Path) -> Path:
    """Beside a copy; it holds the `sitecustomize` that points editable installs at the copy."""
    return root.parent / "python-startup"


class Repointer:
    def __init__(self, source: Path, root: Path) -> None:
        self.source, self.root = source, root
        names = "|".join(re.escape(name) for name in _spellings(source))
        self.pattern = re.compile(rf"(?<![\w.-])(?:{names})(?=/|$|[\s:;'\"),&|])(?!/\.git\b|/\.\.)")

    def text(self, text: str) -> str:
        return self.pattern.sub(lambda _match: str(self.root), text)

    def command(self, line: str) -> str:
        def quoted(match: re.Match[str]) -> str:
            before = line[: match.start()]
            in_quotes = before.count('"') % 2 or before.count("'") % 2
            return str(self.root) if in_quotes else shlex.quote(str(self.root))

        return self.pattern.sub(quoted, line)

    def virtualenv(self, folder: Path) -> None:
        for pattern in _INSTALLED_PATHS:
            for path in folder.glob(pattern):
                if not path.is_symlink():
                    self._rewrite(path)

    def cmake_build(self, folder: Path) -> None:
        for path in folder.rglob("*"):
            if _CMAKE_FILE.search(path.name) and not path.is_symlink():
                self._rewrite(path, max_bytes=math.inf)

    def file(self, path: Path) -> None:
        """Repoint one file that was copied again."""
        original = self.source / path.relative_to(self.root)
        if path.is_symlink():
            self.link(path, original)
        elif _CMAKE_FILE.search(path.name):
            if any((folder / "CMakeCache.txt").exists() for folder in original.parents):
                self._rewrite(path, max_bytes=math.inf)
        elif any(path.match(pattern) for pattern in _INSTALLED_PATHS):
            self._rewrite(path)

    def link(self, link: Path, original: Path) -> None:
        old = os.readlink(link)
        target = Path(os.path.normpath(original.parent / old))
        inside = target.is_relative_to(self.source) or not original.is_relative_to(self.source)
        new = self.text(old) if inside or os.path.isabs(old) else str(target)
        if new != old:
            link.unlink()
            link.symlink_to(new)

    def _rewrite(self, path: Path, max_bytes: float = _MAX_SCRIPT_BYTES) -> None:
        if path.is_file() and path.stat().st_size < max_bytes:
            old = os.fsdecode(path.read_bytes())
            if "\0" not in old and (new := self.text(old)) != old:
                mode = path.stat().st_mode
                path.unlink()  # it may be one of several hard links
                path.write_bytes(os.fsencode(new))
                path.chmod(mode)

    def environment(self, env: Mapping[str, str], startup: Path) -> dict[str, str]:
        mapped = {name: self.text(value) for name, value in env.items()}
        for name in ("HOME", "OLDPWD", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "TMPDIR"):
            if name in env:
                mapped[name] = env[name]
        if not self._is_inside(mapped.get("UV_PROJECT_ENVIRONMENT", ".venv")):
            mapped["UV_NO_SYNC"] = "1"  # a sync would aim the user's environment at the copy
        # Whichever Python the gate starts may hold an editable install of the checkout.
        startup.mkdir(exist_ok=True)
        shutil.copyfile(Path(__file__).with_name("python_startup.py"), startup / "sitecustomize.py")
        paths = [str(self.root), *_spellings(self.source)]
        (startup / "paths").write_bytes(b"\0".join(map(os.fsencode, paths)))
        mapped["PYTHONPATH"] = os.pathsep.join(
            filter(None, [str(startup), mapped.get("PYTHONPATH")])
        )
        return mapped

    def _is_inside(self, path: str) -> bool:
        return (self.root / path).is_relative_to(self.root)


def _spellings(source: Path) -> list[str]:
    """The checkout's real path, and the one that the user's shell reached it by."""
    logical = Path(os.environ.get("PWD", source))
    same = [path for path in (logical, *logical.parents) if os.path.realpath(path) == str(source)]
    return sorted({str(source), *map(str, same)}, key=len, reverse=True)
