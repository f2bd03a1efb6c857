import json
import os
import re
import shutil
import subprocess

import pytest

from tests.support.hosting import Hosting

ODD_NAME = "my 100% 'odd' \"$repo\" é"
ODD_TASK = "-Keep 50% of \"a\" and 'b', \\% \\\\ \\n $HOME ${{ secrets.X }} `id` %h #1 é\\"
AGENT = ("--agent-cmd", "printf '%s\\n' 0 > bugs")
BARE = {"PATH": "/usr/bin:/bin"}


@pytest.fixture
def odd(make_project):
    return make_project({"bugs": "1\n", "untilgreen.toml": "gate = 'grep -qx 0 bugs'"}, ODD_NAME)


def printed(project, *args, **options):
    done = project.untilgreen("schedule", *args, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def as_cron_would(line):
    """Debian's cron drops a backslash before % or a backslash, and stops at any other %."""
    assert line.count("\n") == 1
    command = re.match(r"(?:\\.|[^%])*", line.split(" ", 5)[5])[0]
    argv = ["/bin/sh", "-c", re.sub(r"\\([%\\])", r"\1", command)]
    return subprocess.run(argv, env=BARE, cwd="/", stdin=subprocess.DEVNULL, capture_output=True)


def tool(name):
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


def test_the_crontab_line_works_once_and_is_then_silent(odd):
    line = printed(odd, "--at", "3:05", *AGENT, "--", ODD_TASK)
    assert line.startswith("5 3 * * * ")
    first = as_cron_would(line)
    assert (first.returncode, first.stderr) == (0, b"")
    assert b"GREEN" in first.stdout
    assert odd.json("show")["task"] == ODD_TASK
    second = as_cron_would(line)
    assert (second.returncode, second.stdout, second.stderr) == (11, b"", b"")


def test_it_follows_a_remote_branch(counter):
    host = Hosting(counter)
    host.colleague_pushes("main", {"bugs": "0\n"})
    line, before = printed(counter, "--start-from=origin/main", "--pr", *AGENT), counter.state()
    idle = as_cron_would(line)
    assert (idle.returncode, idle.stdout, idle.stderr) == (0, b"", b"")
    broken = host.colleague_pushes("main", {"bugs": "2\n"})
    assert host.pulls == []
    assert as_cron_would(line).stdout.decode().count(host.pulls[0]["url"])
    assert (counter.json("show")["base"], counter.state()) == (broken, before)


def test_keys_come_from_a_file_and_never_from_the_entry(odd):
    key = {"ANTHROPIC_API_KEY": "sk-ant-0123456789"}
    done = odd.untilgreen("schedule", *AGENT, env=key)
    assert "ANTHROPIC_API_KEY" in done.stderr
    assert "sk-ant" not in done.stdout + done.stderr
    assert odd.untilgreen("schedule", "Use sk-ant-0123456789", env=key).returncode == 64

    (keys := odd.outside / "keys").write_text("MY_KEY=abcdefgh\n")
    agent = ("--agent-cmd", 'test "$MY_KEY" && echo 0 > bugs')
    assert as_cron_would(printed(odd, "--env-file", keys, *agent)).returncode == 0
    keys.write_bytes(b"MY_KEY=abcdefgh\r\n")
    assert "line ends" in odd.untilgreen("schedule", "--env-file", keys).stderr


def test_a_long_path_is_cut_to_what_the_run_needs(odd):
    folders = [odd.outside / f"{'long' * 20}{number}" for number in range(20)]
    for folder in folders:
        folder.mkdir()
    line = printed(odd, *AGENT, env={"PATH": ":".join([*map(str, folders), odd.env["PATH"]])})
    assert len(line.encode()) < 1000
    assert as_cron_would(line).returncode == 0


@pytest.mark.parametrize(
    "args", [("--at", "25:00"), ("--every", "7m"), ("--github", "--every", "1m"), ("Two\nlines",)]
)
def test_what_cannot_work_is_refused(odd, args):
    done = odd.untilgreen("schedule", *args)
    assert (done.returncode, done.stdout) == (64, "")


@pytest.mark.parametrize("when", [(), ("--every", "15m")])
def test_systemd_accepts_the_units(odd, when):
    folder = odd.outside / "units"
    printed(odd, "--systemd", *when, "-o", folder, *AGENT, "--", f"{ODD_TASK}\nand more")
    argv = [tool("systemd-analyze"), "verify", "--man=no", *folder.iterdir()]
    done = subprocess.run(argv, capture_output=True, text=True)
    assert (len(argv), done.returncode) == (5, 0)
    assert "untilgreen" not in done.stdout + done.stderr


def test_the_service_starts_the_run(odd):
    task = f"{ODD_TASK}\nand more"
    line = re.search(r'ExecStart=/bin/sh -c "(.*)"', printed(odd, "--systemd", *AGENT, "--", task))
    # systemd.service(5): C escapes, %% and $$.
    command = json.loads('"' + line[1].replace("\\x0a", "\\n") + '"')
    assert not re.search("[%$]", re.sub(r"%%|\$\$", "", command))
    subprocess.run(["/bin/sh", "-c", re.sub(r"([%$])\1", r"\1", command)], env=BARE, check=True)
    assert odd.json("show")["task"] == task


@pytest.mark.parametrize(
    "args",
    [
        (),
        ("--no-pr", "--agent=codex", "--sandbox", "--start-from=origin/dev", "--every=6h"),
        ("--", f"{ODD_TASK}\n  and: more"),
    ],
)
def test_actionlint_accepts_the_workflow(odd, args):
    odd.write({"sub dir/pyproject.toml": "", "sub dir/package-lock.json": "", ".nvmrc": "22\n"})
    text = printed(odd, "--github", *args, cwd="sub dir")
    done = subprocess.run([tool("actionlint"), "-"], input=text, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    assert "${{ secrets.X" not in text
    assert not re.search(r"pipx install .* untilgreen$", text, re.MULTILINE)
    versions = re.findall(r'(python|node)-version(?:-file)?: "(.*)"', text)
    assert versions == [("python", "3.15"), ("node", "26"), ("node", ".nvmrc")]


def test_the_workflows_steps_open_a_pull_request_and_skip_a_repeat(counter):
    if not counter.offer("jq"):
        pytest.skip("jq is not installed")
    host, temp = Hosting(counter), counter.outside / "runner"
    text = printed(counter, "--github", *AGENT, "--", f"{ODD_TASK}\n  more")
    counter.program("gh", f'[ "$1" = auth ] && exit\n{(counter.bin / "gh").read_text()}')
    temp.mkdir()
    runner = {"RUNNER_TEMP": temp, "GITHUB_OUTPUT": temp / "out", "GITHUB_STEP_SUMMARY": os.devnull}

    def step(name):
        block = re.search(rf"- name: {name}\n.*?run: \|\n((?: {{10}}[^\n]*\n)+)", text, re.DOTALL)
        (temp / "out").write_text("")
        argv = ["bash", "-e", "-c", re.sub(r"(?m)^ {10}", "", block[1])]
        subprocess.run(argv, cwd=counter.root, env=counter.env | runner, check=True)
        return (temp / "out").read_text().split()

    assert step("Run") == ["status=0", "worked=true"]
    assert counter.json("show")["task"] == f"{ODD_TASK}\n  more"
    assert "+0" in (temp / "result/work.patch").read_text()
    step("Open or update the pull request")
    assert len(host.pulls) == 1
    assert step("Run") == ["status=11"]
