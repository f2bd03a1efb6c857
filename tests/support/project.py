"""A real git repo in which the real command line runs, cut off from this machine's settings."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import psutil

BIN = Path(sys.executable).parent
# A PATH of these alone keeps any agent CLI on this machine out of reach.
TOOLS = """
awk basename bash bwrap cat chmod cmp cp cut date diff dirname echo env false find git grep head id
kill ln ls make mkdir mkfifo mktemp mv nohup printf ps pwd readlink rm rmdir sed seq setsid sh sleep
sort stat tail tee test touch tr true uname wc xargs yes
"""
# A project whose gate has as many failing checks as the file `bugs` says.
COUNTER = {
    "bugs": "3\n",
    "untilgreen.toml": 'gate = "sh scripts/verify.sh"\n',
    "scripts/verify.sh": """\
bugs=$(cat bugs)
for n in 1 2 3 4 5 6 7 8 9; do
  if [ "$n" -le "$bugs" ]; then echo "FAIL check_$n: expected 0, got $n"
  else echo "ok check_$n"; fi
done
[ "$bugs" -eq 0 ]
""",
}


class Project:
    def __init__(self, folder, name, files):
        self.outside = folder  # for files that are not part of the repo
        self.root = folder / name
        self.home = folder / "home"
        self.bin = folder / "bin"
        for path in (self.root, self.home, self.bin):
            path.mkdir(parents=True, exist_ok=True)
        self.env = {"PATH": f"{self.bin}:{BIN}", "HOME": str(self.home), "LANG": "C.UTF-8"}
        self.env["GIT_CONFIG_NOSYSTEM"] = "1"
        self._started = []
        self.offer(*TOOLS.split())
        self.git("init", "-q", "-b", "main")
        self.git("config", "user.name", "Developer")
        self.git("config", "user.email", "developer@example.invalid")
        self.commit(files)

    def offer(self, *programs):
        """Put programs of this machine on the project's PATH; return whether all exist."""
        found = {name: shutil.which(name) for name in programs}
        for name, path in found.items():
            if path and not (self.bin / name).exists():
                (self.bin / name).symlink_to(path)
        return all(found.values())

    def program(self, name, script):
        (self.bin / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.bin / name).chmod(0o755)

    def write(self, files):
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def read(self, name):
        return (self.root / name).read_text()

    def commit(self, files, message="Change"):
        self.write(files)
        if files:
            self.git("add", "-A")
            self.git("commit", "-qm", message)

    def git(self, *args):
        done = subprocess.run(["git", *args], cwd=self.root, env=self.env, capture_output=True)
        assert done.returncode == 0, done.stderr
        return os.fsdecode(done.stdout).rstrip("\n")

    def start(self, *args, cwd="", env=None, **options):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        process = subprocess.Popen(
            [BIN / "untilgreen", *map(str, args)],
            cwd=self.root / cwd,
            env=self.env | (env or {}),
            encoding="utf-8",
            errors="replace",
            **pipes | options,
        )
        self._started.append(process)
        return process

    def untilgreen(self, *args, timeout=120, **options):
        process = self.start(*args, **options)
        stdout, stderr = process.communicate(timeout=timeout)
        assert "Traceback (most recent call last)" not in stderr, stderr
        return subprocess.CompletedProcess(args, process.returncode, stdout, stderr)

    def json(self, command, *args, **options):
        done = self.untilgreen(command, "--json", *args, **options)
        result = json.loads(done.stdout)
        print(done.stderr, done.stdout)
        if command in ("run", "resume"):
            assert result["exit_code"] == done.returncode
        return result

    def run(self, *args, rounds=None, **options):
        """`rounds` has a shell line for each of the agent's turns; the last one repeats."""
        return self.json("run", *(self.agent(*rounds) if rounds else ()), *args, **options)

    def agent(self, *rounds):
        """Arguments for an agent that keeps its prompts and plays one line in each round."""
        cases = [f"{number}) {line}\n;;" for number, line in enumerate(rounds[:-1], 1)]
        script = self.outside / f"agent-{len(list(self.outside.glob('agent-*')))}.sh"
        keep = f'cat > "{self.outside}/prompt-$UNTILGREEN_ROUND"'
        body = "\n".join([*cases, f"*) {rounds[-1]}\n;;"])
        script.write_text(f"{keep}\ncase $UNTILGREEN_ROUND in\n{body}\nesac\n")
        return ["--agent-cmd", f'sh "{script}"']

    def prompt(self, number):
        return (self.outside / f"prompt-{number}").read_text()

    def changed(self, result):
        """The paths that differ between a run's base and its result."""
        listing = self.git("diff", "--name-only", "-z", result["base"], result["result"])
        return listing.split("\0")[:-1]

    def state(self):
        """All that a run must leave as it is."""
        files = {
            str(path.relative_to(self.root)): os.readlink(path)
            if path.is_symlink()
            else path.read_bytes()
            for path in self.root.rglob("*")
            if ".git" not in path.relative_to(self.root).parts
            and (path.is_symlink() or path.is_file())
        }
        refs = self.git("for-each-ref", "refs/heads", "refs/tags").splitlines()
        stashes = self.git("stash", "list", "--format=%H %gs").splitlines()
        return {
            "files": files,
            "index": self.git("ls-files", "--stage", "-v"),
            "head": (self.root / ".git/HEAD").read_text(),
            "refs": [ref for ref in refs if "refs/heads/untilgreen/" not in ref],
            "stashes": [entry for entry in stashes if "agent-stalled-" not in entry],
        }

    def end_processes(self):
        for process in self._started:
            if process.poll() is None:
                process.terminate()
            if process.stdout and not process.stdout.closed:
                process.communicate(timeout=30)


def wait_for(condition, seconds=60):
    give_up = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < give_up, "it never happened"
        time.sleep(0.02)
    return found


def bugs(*numbers):
    """Rounds for the `counter` project, each of which leaves that many failures."""
    return [f"echo {number} > bugs" for number in numbers]


def counts(result):
    return [one["failing"] for one in result["rounds"]]


def noted(result, kind):
    return [finding for finding in result["findings"] if finding["kind"] == kind]


def is_running(pid):
    try:
        return psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
