"""Small projects on disk, and the real tools that run their tests."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path
from textwrap import dedent

import pytest

from orchestrator.gate.detect import detect
from orchestrator.gate.narrow import narrowed
from orchestrator.gate.readers import read_output
from orchestrator.settings import Stage

ENV = {
    name: value
    for name, value in os.environ.items()
    if not name.startswith(("PYTEST_", "GIT_", "PYTHON", "VIRTUAL_ENV"))
} | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
CRON = {"PATH": "/usr/bin:/bin", "HOME": "/nonexistent"}


def needs(tool):
    return pytest.mark.skipif(not shutil.which(tool), reason=f"{tool} is not on PATH")


class Folder:
    def __init__(self, root, files):
        self.root = root
        self.write({".gitignore": ".venv\nnode_modules\ntarget\n", **files})
        subprocess.run(["git", "init", "-q"], cwd=root, env=ENV, check=True)

    def write(self, files):
        for name, text in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_text(dedent(text), encoding="utf-8")

    def with_programs(self, *names):
        """Stand-ins for tools that detection looks for but does not start."""
        for name in names:
            self.write({name: "#!/bin/sh\n"})
            (self.root / name).chmod(0o755)
        return self

    def with_venv(self, dev_tools=True):
        venv.create(self.root / ".venv", symlinks=True)
        if dev_tools:
            [packages] = self.root.glob(".venv/lib/*/site-packages")
            (packages / "tools.pth").write_text(sysconfig.get_path("purelib"))
        return self

    def with_node_modules(self, tool):
        """Those that hold the `tool` on PATH."""
        parents = Path(shutil.which(tool)).resolve().parents
        modules = next(folder for folder in parents if folder.name == "node_modules")
        (self.root / "node_modules").symlink_to(modules)
        return self

    def detect(self, subfolder="", env=ENV):
        return detect(self.root / subfolder, self.root, env)

    def commands(self, subfolder="", env=ENV):
        found = self.detect(subfolder, env)
        return found and [stage.run for stage in found.gate + found.full_gate]

    def run(self, line, subfolder="", env=ENV):
        """The line's exit code, and the reading of its output."""
        log = self.root / ".git/output"
        with log.open("wb") as output:
            code = subprocess.run(
                ["/bin/sh", "-c", line],
                cwd=self.root / subfolder,
                env=env,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                timeout=300,
            ).returncode
        return code, read_output(log, code)

    def run_detected(self, subfolder="", env=ENV):
        """The failing and passed counts of each stage of the detected gate."""
        gate = self.detect(subfolder, env).gate
        readings = [self.run(stage.run, subfolder, env)[1] for stage in gate]
        return [(reading.failing, reading.passed) for reading in readings]

    def narrow(self, line, subfolder=""):
        """The narrowed line, checked to fail the same tests, and how many it passes."""
        _, whole = self.run(line, subfolder)
        only = narrowed(Stage(run=line), whole, self.root / subfolder)
        assert only, whole
        _, part = self.run(only.run, subfolder, ENV | dict(only.env))
        assert (_names(part), part.failing) == (_names(whole), whole.failing), part.tail
        return only, part.passed


def _names(reading):
    return sorted(failure.name for failure in reading.failures)
