"""The place for one run of a driver: a repo, a fresh home, and the fake agent's script and log."""

import shutil
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from repairs.build import ENV, IGNORED, run, write

Argv = Sequence[str | Path]

SOURCE = "d0/f0.py"  # in every filled repo
_IDENTITY = "[user]\nname = Developer\nemail = developer@example.invalid\n"


class Trial:
    def __init__(self, work: Path, name: str, turn: str = "") -> None:
        """`turn` is what the fake agent does in a round, in bash."""
        self.work, self.folder = work, work / "trials" / name.replace(" ", "-")
        self.home, self.repo = self.folder / "home", self.folder / "repo"
        self.log = self.folder / "output.log"
        shutil.rmtree(self.folder, ignore_errors=True)
        self.repo.mkdir(parents=True)
        (self.home / "tmp").mkdir(parents=True)
        write_all(self.home, {".gitconfig": _IDENTITY, "turn": turn, "calls": ""})
        self.env = {
            "HOME": str(self.home),
            "TMPDIR": str(self.home / "tmp"),
            "PATH": f"{work}/bin:{work}/tools/pytest/bin",
            "LANG": "C.UTF-8",
            "NO_COLOR": "1",
            "DO_NOT_TRACK": "1",
            "RALPH_DISABLE_TELEMETRY": "1",
            "RALPH_DISABLE_UPDATE_CHECK": "1",
        }

    def git(self, *args: str) -> str:
        return run(self.repo, "git", *args).decode()

    def fill(self, files: int, ignored: int = 0) -> None:
        """Small files, a hundred to a folder, packed as in a clone. The ignored ones likewise."""
        self.git("init", "-q", "-b", "main")
        stream = ["commit refs/heads/main\ncommitter D <d@example.invalid> 0 +0000\ndata 0\n"]
        for path, text in ({".gitignore": IGNORED.decode()} | _small_files(files - 1)).items():
            stream.append(f"M 644 inline {path}\ndata {len(text)}\n{text}\n")
        command, data = ["git", "fast-import", "--quiet"], "".join(stream).encode()
        subprocess.run(command, cwd=self.repo, env=ENV, input=data, check=True)
        self.git("reset", "-q", "--hard")
        write_all(self.repo / "build", _small_files(ignored))

    def settle(self) -> None:
        """Git reads again each file that is as new as its index, which a user's files are not."""
        time.sleep(1.1)
        self.git("status")

    def discard(self) -> None:
        """Some disks take minutes to free many files, so that waits for `empty_trash`."""
        (trash := self.work / "trash").mkdir(exist_ok=True)
        self.repo.rename(tempfile.mkdtemp(dir=trash))

    def start(self, argv: Argv, stdin: Path = Path("/dev/null")) -> subprocess.Popen[bytes]:
        with self.log.open("ab") as log, stdin.open("rb") as source:
            return subprocess.Popen(
                argv,
                cwd=self.repo,
                env=self.env,
                stdin=source,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def timed(self, argv: Argv, stdin: Path = Path("/dev/null"), code: int | None = 0) -> float:
        """Seconds. A command that did not end with `code` has not done what was to be timed."""
        began = time.perf_counter()
        ended_with = self.start(argv, stdin).wait()
        seconds = time.perf_counter() - began
        self.require(code in (None, ended_with), f"{argv[0]} exited with {ended_with}")
        return seconds

    def require(self, condition: bool, fault: str) -> None:
        if not condition:
            raise SystemExit(f"{fault}; see {self.log}")

    def calls(self, phase: str = "") -> list[float]:
        """When the fake agent was called."""
        lines = (self.home / "calls").read_text().splitlines()
        return [float(line.split()[0]) for line in lines if line.endswith(phase)]

    def rounds(self) -> list[float]:
        """When it was called to work, and not to plan, review or sum up."""
        return self.calls(" development")


def empty_trash(work: Path) -> None:
    with ThreadPoolExecutor(16) as pool:
        pool.map(shutil.rmtree, filter(Path.is_dir, work.glob("trash/*/*")))
    shutil.rmtree(work / "trash", ignore_errors=True)


def write_all(folder: Path, files: Mapping[str, str]) -> None:
    for name, text in files.items():
        write(folder / name, text.encode())


def _small_files(count: int) -> dict[str, str]:
    return {f"d{n // 100}/f{n}.py": f"value = {n}\n" for n in range(count)}
