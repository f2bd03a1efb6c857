"""Builds a task: `repo/`, with an editable install in its `.venv`, and `fix/N.patch`."""

import difflib
import os
import shlex
import shutil
import subprocess
import sys
import tarfile
import tempfile
from fnmatch import fnmatch
from pathlib import Path

from repairs.task import Task

DEFAULT_FOLDER = Path(tempfile.gettempdir(), "untilgreen-repairs")
RECORDED_PYTHON = "3.11"  # these old releases have other counts on a newer one
# The caller's settings would change the counts, and so would a Python that writes no bytecode.
ENV = {
    name: value
    for name, value in os.environ.items()
    if not name.startswith(("GIT_", "PYTEST_", "UNTILGREEN_", "PYTHON", "VIRTUAL_ENV"))
} | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
IGNORED = b".venv/\n__pycache__/\n*.egg-info/\n.pytest_cache/\n.coverage\n/build/\n/dist/\n"


def run(cwd: Path, *argv: str | Path, **env: str) -> bytes:
    done = subprocess.run(argv, cwd=cwd, env=ENV | env, capture_output=True)
    if done.returncode:
        sys.exit(f"failed: {shlex.join(map(str, argv))}\n{done.stderr.decode(errors='replace')}")
    return done.stdout


def commit_all(repo: Path, message: str) -> None:
    run(repo, "git", "init", "-q", "-b", "main")
    run(repo, "git", "add", "-A")
    identity = ("-c", "user.name=Developer", "-c", "user.email=developer@example.invalid")
    run(repo, "git", *identity, "commit", "-qm", message)


def built(task: Task, folder: Path) -> Path:
    """The task's home in `folder`. It cannot be moved: the install holds its absolute path."""
    home = folder.resolve() / f"{task.package}-{task.old}"
    if not (home / "built").exists():
        if not shutil.which("uv"):
            sys.exit(f"Install uv: it provides the Python {RECORDED_PYTHON} that the repairs need.")
        for unfinished in ("repo", "fix"):
            shutil.rmtree(home / unfinished, ignore_errors=True)
        with tempfile.TemporaryDirectory() as scratch:
            old, new = (_release(task, v, home, Path(scratch)) for v in (task.old, task.new))
            _write_repo(task, old, new, home / "repo")
            _write_patches(task, old, new, home / "fix")
        (home / "built").touch()
    return home


def _release(task: Task, version: str, home: Path, scratch: Path) -> Path:
    downloads = home / "downloads" / version
    if not any(downloads.glob("*.tar.gz")):
        pip = ["uv", "tool", "run", "--python", RECORDED_PYTHON, "pip"]
        download = ["download", "--no-deps", "--no-binary", task.package, "--dest", str(downloads)]
        run(scratch, *pip, *download, f"{task.package}=={version}")
    with tarfile.open(next(downloads.glob("*.tar.gz"))) as archive:
        archive.extractall(scratch / version, filter="data")
    return next((scratch / version).iterdir())


def _read(root: Path, paths: list[str]) -> dict[str, bytes]:
    found = (f for path in paths for f in (root / path, *(root / path).rglob("*")) if f.is_file())
    return {f.relative_to(root).as_posix(): f.read_bytes() for f in found if f.suffix != ".pyc"}


def write(path: Path, content: bytes | None) -> None:
    if content is None:
        path.unlink(missing_ok=True)
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)


def _write_repo(task: Task, old: Path, new: Path, repo: Path) -> None:
    shutil.copytree(old, repo, ignore=shutil.ignore_patterns("*.egg-info", "__pycache__"))
    tests = _read(new, task.tests)
    for name in _read(old, task.tests) | tests:
        write(repo / name, tests.get(name))
    write(repo / ".gitignore", IGNORED)
    python, wanted = repo / ".venv/bin/python", ["-e", str(repo), *task.deps]
    version = {"SETUPTOOLS_SCM_PRETEND_VERSION": task.old}  # there is no tag to read it from
    # From outside the repo, whose .python-version may name another Python.
    run(repo.parent, "uv", "venv", "--no-project", "--python", RECORDED_PYTHON, repo / ".venv")
    run(repo.parent, "uv", "pip", "install", "--python", python, *wanted, **version)
    commit_all(repo, f"{task.package} {task.old} with the tests of {task.new}")


def _write_patches(task: Task, old: Path, new: Path, fix: Path) -> None:
    """Cut in a scratch repository, so that the answer stays out of the task's."""
    before, after = _read(old, task.source), _read(new, task.source)
    names = [n for n in before | after if not any(fnmatch(n, glob) for glob in task.skip)]
    run(old, "git", "init", "-q")
    run(old, "git", "add", "-f", "--", *task.source)
    for number in range(1, len(task.parts) + 1):
        tree = run(old, "git", "write-tree").decode().strip()
        picks = [pick for part in task.parts[:number] for pick in part]
        for name in names:
            write(old / name, _blend(name, before.get(name), after.get(name), picks))
        run(old, "git", "add", "-f", "--", *task.source)
        write(fix / f"{number}.patch", run(old, "git", "diff", "--cached", "--binary", tree))


def _blend(name: str, old: bytes | None, new: bytes | None, picks: list[str]) -> bytes | None:
    """The file with the picked changes made."""
    spans = [span for glob, _, span in (p.partition("#") for p in picks) if fnmatch(name, glob)]
    if not spans or "" in spans or old is None or new is None:
        return new if spans else old
    chosen = {n for s in spans for n in range(int(s.split("-")[0]), int(s.split("-")[-1]) + 1)}
    lines, target = old.splitlines(keepends=True), new.splitlines(keepends=True)
    hunks = list(difflib.SequenceMatcher(None, lines, target).get_grouped_opcodes())
    for number, hunk in reversed(list(enumerate(hunks, 1))):
        if number in chosen:
            lines[hunk[0][1] : hunk[-1][2]] = target[hunk[0][3] : hunk[-1][4]]
    return b"".join(lines)
