import json
import shutil
import subprocess
from pathlib import Path

import pytest
from PIL import Image

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture
def try_example(make_project):
    """Gives the result and the example's folder."""
    project = make_project({})

    def run(name, *options, needs=()):
        if not all(map(shutil.which, needs)):
            pytest.skip(f"needs {needs}")
        project.offer(*needs)
        env = project.env | {"TMPDIR": str(project.home)}
        if name == "screenshot":  # Chromium's launcher uses many programs, and a short TMPDIR
            env = project.env | {"PATH": f"{project.env['PATH']}:/usr/bin:/bin"}
        argv = [EXAMPLES / "try.sh", name, "--json", *options]
        done = subprocess.run(argv, env=env, capture_output=True, text=True, timeout=300)
        print(done.stderr)
        folder = Path(done.stderr.rpartition("cd ")[2].strip())
        return json.loads(done.stdout), Path(shutil.move(folder, project.outside / "example"))

    return run


@pytest.mark.parametrize(
    ("name", "options", "needs", "failing"),
    [
        ("promo-code", ["--yes"], [], [9, 0, 0]),
        ("bug-report", ["--yes"], ["node"], [1, 0, 0]),
        ("analyze-python", [], [], [1, 0]),
        ("analyze-js", [], ["node"], [2, 0]),
    ],
)
def test_example(try_example, name, options, needs, failing):
    result, _ = try_example(name, *options, needs=needs)
    assert (result["outcome"], result["findings"]) == ("green", [])
    assert [one["failing"] for one in result["rounds"]] == failing


def test_the_agent_is_handed_the_difference(try_example, tmp_path):
    script = f"sh {EXAMPLES}/scripted-agent.sh {EXAMPLES}/screenshot/script"
    keep = f"cp shots/difference.png {tmp_path}/$UNTILGREEN_ROUND.png; tee {tmp_path}/prompt"
    result, _ = try_example("screenshot", "--agent-cmd", f"{keep} | {script}", needs=["chromium"])
    assert (result["outcome"], result["agent_calls"]) == ("green", 2)
    prompt = (tmp_path / "prompt").read_text()
    assert "shots/difference.png" in prompt
    assert "expected #f3f4f6, got #f59e0b" in prompt
    is_marked = [Image.open(tmp_path / f"{n}.png").getpixel((5, 5)) == (255, 0, 0) for n in (1, 2)]
    assert is_marked == [True, False]  # round 1 mended the header
