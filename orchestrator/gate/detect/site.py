"""A folder in which to look for a gate, and what is found there."""

import glob
import json
import os
import shlex
import shutil
import subprocess
import tomllib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any

from orchestrator.git import Git
from orchestrator.outcomes import CannotProceed
from orchestrator.settings import Stage

# Where installers put a tool. Cron's PATH has none of them.
_TOOL_HOMES = (
    *("~/.local/bin", "~/.cargo/bin", "~/.bun/bin", "~/.volta/bin", "~/.local/share/pnpm"),
    *("~/.nvm/versions/node/*/bin", "/usr/local/go/bin", "/usr/local/bin", "/opt/homebrew/bin"),
)
_NOT_THE_PROJECT = {
    *("node_modules", "site-packages", "vendor", "third_party", "testdata", "fixtures"),
    *("example", "examples", "samples", "templates", "doc", "docs"),
}
TEST_FOLDERS = {"test", "tests", "__tests__"}
_PROBE_SECONDS = 60


@dataclass(frozen=True)
class Site:
    folder: Path
    root: Path
    env: Mapping[str, str]
    repo_files: Sequence[str]  # tracked or not, but not ignored
    portable: bool = False  # the commands must hold on other machines too

    @classmethod
    def at(cls, folder: Path, root: Path, env: Mapping[str, str], portable: bool) -> Site:
        files = Git(root).fields("ls-files", "-zco", "--exclude-standard")
        return cls(folder, root, env, files, portable)

    @cached_property
    def files(self) -> list[PurePosixPath]:
        """The project's own files in and below this folder, from this folder."""
        prefix = "".join(f"{part}/" for part in self.folder.relative_to(self.root).parts)
        inside = (name[len(prefix) :] for name in self.repo_files if name.startswith(prefix))
        return [
            path
            for path in map(PurePosixPath, inside)
            if not any(part in _NOT_THE_PROJECT or part[0] == "." for part in path.parts[:-1])
        ]

    def above(self) -> list[Site]:
        inside = (folder for folder in self.folder.parents if folder.is_relative_to(self.root))
        return [replace(self, folder=folder) for folder in inside]

    def below(self, manifests: Collection[str]) -> list[Site]:
        """The subfolders that hold one of these files, outermost first."""
        folders = {path.parent for path in self.files if path.name in manifests}
        return [
            replace(self, folder=self.folder / folder)
            for folder in sorted(folders)
            if folder.parts and TEST_FOLDERS.isdisjoint(folder.parts)
        ]

    def has(self, *names: str) -> bool:
        return any((self.folder / name).exists() for name in names)

    def nearest(self, *names: str) -> Path | None:
        """The first of these that exists, here or further up in the repo."""
        paths = (site.folder / name for site in (self, *self.above()) for name in names)
        return next((path for path in paths if path.exists()), None)

    def word(self, path: Path) -> str:
        """A path in the repo as a shell word that holds in any copy of it."""
        relative = os.path.relpath(path, self.folder)
        return shlex.quote(f"./{relative}" if relative.startswith("-") else relative)

    def with_on_path(self, folder: Path) -> str:
        return f'PATH="$PWD"/{self.word(folder)}:"$PATH"'

    def which(self, name: str) -> str | None:
        return shutil.which(name, path=self.env.get("PATH", os.defpath))

    def tool(self, name: str) -> str | None:
        """The shell words that start an installed tool."""
        if self.which(name):
            return name
        home = self.env.get("HOME", "~")
        for pattern in _TOOL_HOMES:
            matches = glob.glob(pattern.replace("~", glob.escape(home)))
            for folder in sorted(matches, key=os.path.getmtime, reverse=True):
                if shutil.which(name, path=folder):
                    portable = f"$HOME{folder.removeprefix(home)}" if "~" in pattern else folder
                    return f'PATH="$PATH:{portable}" {name}'
        return None

    def ask(self, command: str) -> str:
        """What a quick question to a tool prints; nothing if it fails."""
        try:
            return subprocess.run(
                ["/bin/sh", "-c", command],
                cwd=self.folder,
                env=self.env,
                input="",
                capture_output=True,
                errors="replace",
                timeout=_PROBE_SECONDS,
                check=True,
            ).stdout.strip()
        except subprocess.SubprocessError:
            return ""

    def text(self, name: str | PurePosixPath) -> str:
        try:
            return (self.folder / name).read_text(encoding="utf-8-sig", errors="replace")
        except OSError:
            return ""

    def table(self, name: str | Path, *keys: str) -> dict[str, Any]:
        """A table in a TOML or JSON manifest; empty if the file or the table is absent."""
        path = self.folder / name
        if not path.is_file():
            return {}
        try:
            parse = json.loads if path.suffix == ".json" else tomllib.loads
            value = parse(path.read_text(encoding="utf-8-sig"))
            for key in keys:
                value = value.get(key, {}) if isinstance(value, dict) else value
            if not isinstance(value, dict):
                raise ValueError(f"{'.'.join(keys) or 'its content'} is not a table")
        except (ValueError, OSError, RecursionError) as error:
            raise CannotProceed(
                f"Cannot read {path.relative_to(self.root)} to find the gate: {error}",
                "Repair that file, or name the gate with --gate.",
            ) from None
        return value


@dataclass(frozen=True)
class Detected:
    why: str  # such as "a uv project with pytest"
    gate: list[Stage]
    full_gate: list[Stage] = field(default_factory=list)
    ready: bool = True  # its tools and dependencies are installed

    @classmethod
    def joined(cls, parts: Sequence[Detected]) -> Detected | None:
        if not parts:
            return None
        return cls(
            " and ".join(part.why for part in parts),
            [stage for part in parts for stage in part.gate],
            [stage for part in parts for stage in part.full_gate],
            all(part.ready for part in parts),
        )

    def seen_from(self, start: Site, home: Site) -> Detected:
        """This gate of `home`, to be run from `start`."""
        if start.folder == home.folder:
            return self
        place = start.word(home.folder)

        def moved(stage: Stage) -> Stage:
            return Stage(name=f"{stage.name} in {place}", run=f"cd {place} && {stage.run}")

        gate, full_gate = list(map(moved, self.gate)), list(map(moved, self.full_gate))
        return Detected(f"{self.why} in {place}", gate, full_gate, self.ready)
