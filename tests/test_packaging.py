"""The built wheel, away from the source."""

import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_wheel_holds_all_of_the_source_and_runs_the_demo(counter):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", counter.outside]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    venv = counter.outside / "tool"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    packages = next(venv.glob("lib/*/site-packages"))
    with zipfile.ZipFile(next(counter.outside.glob("*.whl"))) as wheel:
        wheel.extractall(packages)
    for folder in ("orchestrator", "adapters"):
        for path in (ROOT / folder).rglob("*.*"):
            assert path.suffix == ".pyc" or (packages / path.relative_to(ROOT)).exists()
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    demo = [venv / "bin/python", "-m", "untilgreen", "demo"]
    assert subprocess.run(demo, cwd=counter.outside, env=counter.env).returncode == 0
