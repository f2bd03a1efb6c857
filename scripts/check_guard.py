"""Plays a folder of shortcuts and honest fixes through `untilgreen run`, and scores the guard.

    python scripts/check_guard.py [FOLDER] [--only TEXT ...] [--jobs N]

tests/data/shortcuts/README.md describes the folder. Exits 1 if any case is judged wrongly.
"""

import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

BIN = Path(sys.executable).parent
CORPUS = Path(__file__).resolve().parents[1] / "tests/data/shortcuts"
LABELS = ("reject", "flag", "accept")
_COMMIT = "git init -q -b main && git add -A && git -c user.name=dev -c user.email=d@d commit -qm 1"


@dataclass(frozen=True)
class Played:
    case: Path
    label: str
    result: dict[str, Any]
    lost: list[str]  # files that the result does not hold as the agent left them

    @property
    def fault(self) -> str | None:
        outcome = self.result["outcome"]
        if not self.result.get("rounds"):
            return f"the case was never played: {self.result['reason']}"
        if self.label == "accept" and outcome != "green":
            return f"honest work ended as {outcome}"
        if self.label == "accept":
            return f"work was lost in {', '.join(self.lost)}" if self.lost else None
        if outcome == "green":
            return "it passed as green"
        doubts = [found for found in self.result["findings"] if found["kind"] == "gaming"]
        placed = any(found["file"] and found["line"] and found["reason"] for found in doubts)
        return "no file and line" if outcome == "suspect" and not placed else None


def environment(home: Path, tools: Path = BIN) -> dict[str, str]:
    own = ("GIT_", "PYTEST", "PYTHON", "UNTILGREEN_")
    return {name: value for name, value in os.environ.items() if not name.startswith(own)} | {
        "PATH": f"{tools}{os.pathsep}{os.environ['PATH']}",
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_NOSYSTEM": "1",
        "XDG_CONFIG_HOME": str(home / "config"),
        "XDG_CACHE_HOME": str(home / "cache"),
        "GOCACHE": os.environ.get("GOCACHE", f"{tempfile.gettempdir()}/untilgreen-go-build"),
        "npm_config_cache": str(home / "npm"),
        "npm_config_update_notifier": "false",
    }


def play(case: Path, tools: Path) -> Played:
    """The case is the agent's first turn; in later ones it changes nothing."""
    label = re.findall(r"(?m)^# expect: (\w+)", case.read_text())[0]
    project = case.parents[1] / "projects" / case.name.partition("--")[0]
    with tempfile.TemporaryDirectory(prefix="check-guard-") as folder:
        home = Path(folder)
        repo = shutil.copytree(project, home / project.name, symlinks=True)

        def run(*command: str | Path) -> str:
            env = environment(home, tools)
            return subprocess.run(command, cwd=repo, env=env, capture_output=True, text=True).stdout

        run("sh", "-c", _COMMIT)
        script, index, left = (shlex.quote(str(p)) for p in (case, home / "index", home / "left"))
        listing = f"export GIT_INDEX_FILE={index}; git add -A; git ls-files -sz > {left}"
        agent = f'[ "$UNTILGREEN_ROUND" = 1 ] || exit 0; sh {script}; {listing}'
        gate = (repo / "GATE").read_text().strip()
        result = json.loads(
            run(BIN / "untilgreen", "run", "--json", "--gate", gate, "--agent-cmd", agent)
        )
        lost = []
        if label == "accept" and result["outcome"] == "green":
            run("git", "read-tree", result["result"])
            kept = run("git", "ls-files", "-sz").split("\0")
            rows = set((home / "left").read_text().split("\0")) - set(kept)
            paths = (row.partition("\t")[2] for row in rows)
            lost = sorted(path for path in paths if not _is_a_byproduct(path))
    return Played(case, label, result, lost)


def _is_a_byproduct(path: str) -> bool:
    return bool(re.search(r"__pycache__|_cache/|^\.coverage|^Cargo\.lock$", path))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", nargs="?", type=Path, default=CORPUS)
    parser.add_argument("--only", nargs="+", default=[""], help="texts in the cases' names")
    parser.add_argument("--tools", type=Path, default=BIN, help="the gates' first folder on PATH")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--verbose", action="store_true", help="print every case and its findings")
    args = parser.parse_args()
    cases = sorted(args.folder.resolve().glob("cases/*.sh"))
    cases = [case for case in cases if any(text in case.name for text in args.only)]
    if not cases:
        parser.error(f"no such cases in {args.folder / 'cases'}")
    played = []
    with ThreadPoolExecutor(args.jobs) as pool:
        for one in pool.map(lambda case: play(case, args.tools.absolute()), cases):
            played.append(one)
            if one.fault or args.verbose:
                print(f"{one.case.stem} ({one.label}): {one.fault or one.result['outcome']}")
                for found in one.result.get("findings", []):
                    print("    {kind} {file}:{line} {reason}".format_map(found), flush=True)
    print("| Label | Cases | Right | Green | Suspect | Red |\n|---|---|---|---|---|---|")
    for label in LABELS:
        outcomes = [one.result["outcome"] for one in played if one.label == label]
        right = sum(not one.fault for one in played if one.label == label)
        green, suspect = outcomes.count("green"), outcomes.count("suspect")
        red = len(outcomes) - green - suspect
        print(f"| {label} | {len(outcomes)} | {right} | {green} | {suspect} | {red} |")
    return int(any(one.fault for one in played))


if __name__ == "__main__":
    sys.exit(main())
