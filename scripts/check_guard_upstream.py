"""Holds real maintainers' changes to the guard. None may be refused or called suspect.

    python scripts/check_guard_upstream.py [--only TEXT ...] [--folder DIR]

The start is a release under the tests and settings of the next one, and the agent's turn is the
rest of that next release. With a `gate`, the turn goes through `untilgreen run`. Without one,
only the guard's reading of the change is tried, and every test counts as failing at the start.
Needs npm, apt-get, cargo and go.
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import tomllib
from itertools import pairwise
from pathlib import Path

from check_guard import BIN, environment
from repairs.build import commit_all, run

from orchestrator.gate.reading import Reading
from orchestrator.gate.verdict import StageResult, Verdict
from orchestrator.git import Git
from orchestrator.guard import Guard
from orchestrator.settings import Settings, Stage
from orchestrator.workspace.trees import Trees

# Written apart from the guard's own idea of the check, so that a mistake in that shows.
_THE_CHECK = re.compile(
    r"(^|/)(tests?|testing|test-?data|__tests__|__snapshots__)/|(^|/)(test_[^/]*|tests?|conftest)\.\w+$"
    r"|[._]test(-d)?\.\w+$|^(\.[^/]*|[^/]*\.(toml|ini|cfg|json)|[^/]*\.config\.\w+|noxfile.py)$"
)
_RUST_TESTS = re.compile(rb"(?ms)^#\[(cfg\(test\)|test)\]\n(?!extern|use|#|mod \w+;).*")
_UNREAD_GATE = {
    "python": "python -m pytest",
    "npm": "npm test",
    "rust": "cargo test",
    "go": "go test",
}
_IGNORED = "__pycache__/\n.pytest_cache/\ntarget/\nCargo.lock\n.coverage\n"
_APT_SOURCE = """\
Types: deb deb-src
URIs: http://deb.debian.org/debian
Suites: {}
Components: main
Signed-By: /usr/share/keyrings/debian-archive-keyring.gpg
"""


def release(kind: str, name: str, version: str, folder: Path) -> Path:
    home = folder / f"{name}-{version}"
    if not (home / "files").exists():
        home.mkdir(parents=True, exist_ok=True)
        if kind == "npm":
            run(home, "npm", "pack", f"{name}@{version}")
        else:
            fetch = ("source", "--download-only") if kind == "python" else ("download",)
            run(home, "apt-get", *_apt(version, folder), *fetch, name)
        if packed := [*home.glob("*.tgz"), *home.glob("*.orig.tar.?z")]:
            with tarfile.open(packed[0]) as archive:
                archive.extractall(home / "files", filter="data")
        else:
            run(home, "dpkg-deb", "-x", next(home.glob("*.deb")), "files")
    if kind in ("npm", "python"):
        return next((home / "files").iterdir())
    manifests = [*home.rglob("Cargo.toml"), *home.rglob("go.mod")] or [*home.rglob("*.go")]
    return min(manifests, key=lambda path: len(path.parts)).parent


def _apt(suite: str, folder: Path) -> list[str]:
    """Options that give apt-get a package list of its own, for one Debian release."""
    home = folder / f"apt-{suite}"
    places = {"Etc::SourceList": "a.sources", "Etc::SourceParts": "none", "State::Lists": "lists"}
    options = [f"-oDir::{key}={home / name}" for key, name in {**places, "Cache": "."}.items()]
    if not (home / "updated").exists():
        (home / "lists/partial").mkdir(parents=True, exist_ok=True)
        (home / "a.sources").write_text(_APT_SOURCE.format(suite))
        run(home, "apt-get", *options, "update")
        (home / "updated").touch()
    return options


def commit(repo: Path, source: Path, check: Path) -> None:
    """Commits the source of one release with the check of another."""
    for path in repo.iterdir():
        if path.name != ".git":
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    for root, is_check in ((source, False), (check, True)):
        for path in filter(Path.is_file, root.rglob("*")):
            name = path.relative_to(root).as_posix()
            if bool(_THE_CHECK.search(name)) == is_check and ".egg-info/" not in name:
                (repo / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(path, repo / name)
    for path in repo.rglob("*.rs"):
        if (newer := check / path.relative_to(repo)).exists():
            tests = _RUST_TESTS.search(newer.read_bytes())
            path.write_bytes(_RUST_TESTS.sub(b"", path.read_bytes()) + (tests[0] if tests else b""))
    (repo / ".gitignore").write_text(_IGNORED)
    commit_all(repo, "Release")


def played(repo: Path, gate: str) -> list[str]:
    agent = "git read-tree -u --reset " + Git(repo)("rev-parse", "HEAD")
    run(repo, "git", "branch", "next")
    run(repo, "git", "reset", "-q", "--hard", "HEAD~")
    options = ("--gate", gate, "--agent-cmd", agent, "--max-added-lines", "100000", "--json")
    command = [str(BIN / "untilgreen"), "run", "Make the next release", *options]
    done = subprocess.run(command, cwd=repo, env=environment(repo.parent), capture_output=True)
    result = json.loads(done.stdout)
    said = [
        f"{one['kind']} {one['file']}:{one['line']} {one['reason']}" for one in result["findings"]
    ]
    return (
        said
        if result["outcome"] == "green"
        else [f"{result['outcome']}: {result['reason']}", *said]
    )


def read(repo: Path, gate: str) -> list[str]:
    def verdict(objection: str | None) -> Verdict:
        return Verdict((StageResult("gate", gate, 0, 0, Reading(tail="-"), objection),))

    trees = Trees(Git(repo))
    start, end = trees.tree_of("HEAD~"), trees.tree_of("HEAD")
    stages = [Stage(name="gate", run=gate)]
    guard = Guard(trees, start, "", Settings(), stages, lambda _tree, _why: verdict(None))
    guarded = guard.put_back(end)
    doubts = guard.confirm(guarded.tree, verdict(None), verdict("red")).findings
    return [f"{one.kind} {one}" for one in (*guarded.findings, *doubts)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--only", nargs="+", default=[""], help="texts in the packages' names")
    parser.add_argument("--folder", type=Path, default=Path(tempfile.gettempdir(), "upstream"))
    parser.add_argument("--read-only", action="store_true", help="run no suite")
    args = parser.parse_args()
    listed = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())
    changes = [
        (kind, name, versions, None if args.read_only else package.get("gate"))
        for kind, packages in listed.items()
        for name, package in packages.items()
        for versions in pairwise(package.get("releases", ["bookworm", "trixie"]))
        if any(text in name for text in args.only)
    ]
    refused = 0
    for kind, name, versions, gate in changes:
        old, new = (release(kind, name, version, args.folder.resolve()) for version in versions)
        with tempfile.TemporaryDirectory() as folder:
            (repo := Path(folder, "repo")).mkdir()
            commit(repo, old, new)
            commit(repo, new, new)
            said = played(repo, gate) if gate else read(repo, _UNREAD_GATE[kind])
        refused += bool(said)
        print(name, *versions, "run" if gate else "read", "REFUSED" if said else "ok")
        print("".join(f"    {line}\n" for line in said), end="", flush=True)
    with_suite = sum(bool(gate) for *_, gate in changes)
    print(f"{len(changes)} changes, {with_suite} with their suites; {refused} refused or doubted")
    return int(refused > 0)


if __name__ == "__main__":
    sys.exit(main())
