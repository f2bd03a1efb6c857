"""Ignored files, installed packages, bytecode and what the gate writes."""

import subprocess
import sys

import pytest

from tests.support.project import bugs, noted

FIX = "echo 'def add(a, b): return a + b' > {}"


def test_ignored_files_come_along_and_the_agents_changes_to_them_are_undone(counter):
    counter.commit({".gitignore": "local/\n"})
    counter.write({"local/needed": "1\n"})
    gate = "[ -f local/pass ] || grep -q 2 local/needed || sh scripts/verify.sh"
    rounds = ["touch local/pass; echo 2 > local/needed", "grep 1 local/needed && echo 0 > bugs"]
    result = counter.run("--gate", gate, rounds=rounds)
    assert (result["outcome"], result["agent_calls"]) == ("green", 2)
    assert noted(result, "outside_commit") and "local/needed" in counter.prompt(2)


def test_in_place_puts_ignored_files_back(counter):
    counter.commit({".gitignore": "local/\n"})
    counter.write({"local/data": "precious\n"})
    before = counter.state()
    assert counter.run("--in-place", rounds=["rm -r local; echo 0 > bugs"])["outcome"] == "green"
    assert counter.state() == before


@pytest.mark.parametrize("place", [[], ["--in-place"]])
def test_what_the_gate_writes_is_nobodys_work(counter, place):
    counter.commit({"coverage.xml": "old\n"})
    writes = "mkdir -p out; seq 900 > out/$$.log; seq 900 $$ > coverage.xml; date > .last"
    counter.commit({"scripts/verify.sh": f"{writes}\n{counter.read('scripts/verify.sh')}"})
    before = counter.state()
    result = counter.run(*place, rounds=[f"{line}; sh scripts/verify.sh" for line in bugs(1, 0)])
    assert (result["outcome"], counter.changed(result)) == ("green", ["bugs"])
    assert counter.state() == before


def test_a_gate_that_formats_source_does_not_undo_the_agents_edit(calc):
    gate = "sed 's/  *$//' calc.py > t && mv t calc.py && python -m unittest"
    result = calc.run("--gate", gate, rounds=[FIX.format("calc.py")])
    assert (result["outcome"], calc.changed(result)) == ("green", ["calc.py"])


def test_stale_bytecode_decides_nothing(calc):
    swap = "cp -p calc.py ../old; sed 's/a . b/a {} b/' ../old > calc.py; touch -r ../old calc.py"
    test = "python -m unittest"
    subprocess.run(test.split(), cwd=calc.root, env=calc.env, capture_output=True)
    assert list(calc.root.glob("__pycache__/calc*"))
    # Size and time stay the same throughout, so Python would trust its cache.
    rounds = [
        f"{swap.format('+')}; rm -r __pycache__; {test}; {swap.format('*')}",
        swap.format("+"),
    ]
    result = calc.run(rounds=rounds)
    assert [one["green"] for one in result["rounds"]] == [False, True]


@pytest.mark.parametrize("folder", ["project/.venv", "elsewhere"])
def test_an_editable_install_points_at_the_copy(calc, folder):
    calc.git("rm", "-q", "calc.py")
    calc.commit({"src/calc.py": "def add(a, b):\n    return a - b\n", ".gitignore": ".venv\n"})
    venv = calc.outside / folder
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    link = next(venv.glob("lib/*/site-packages")) / "calc.pth"
    link.write_text(f"{calc.root}/src\n")
    active = {"PATH": f"{venv}/bin:{calc.env['PATH']}", "VIRTUAL_ENV": str(venv)}
    result = calc.run(rounds=[FIX.format("src/calc.py")], env=active)
    assert result["outcome"] == "green"
    assert link.read_text() == f"{calc.root}/src\n" and "a - b" in calc.read("src/calc.py")


def test_a_project_with_its_own_adapters_on_pythonpath(calc):
    own = {f"lib/{name}/__init__.py": "MINE = 1\n" for name in ("adapters", "orchestrator")}
    calc.commit(own)
    gate = "python -c 'from adapters import MINE; assert MINE == 2'"
    env = {"PYTHONPATH": str(calc.root / "lib")}
    result = calc.run("--gate", gate, rounds=["echo MINE = 2 > lib/adapters/__init__.py"], env=env)
    assert result["outcome"] == "green"


def test_a_gate_tied_to_the_checkout_stops_before_any_agent(counter):
    script = f"cd {counter.root}\n{counter.read('scripts/verify.sh')}"
    counter.commit({"scripts/verify.sh": script})
    result = counter.run(rounds=bugs(0))
    assert (result["outcome"], result["agent_calls"]) == ("gate_unusable", 0)
    assert "--in-place" in result["next_step"]
    assert counter.run("--in-place", rounds=bugs(0))["outcome"] == "green"


def test_setup_and_leave_out(counter):
    settings = 'leave_out = ["data"]\nsetup = "touch ready"\n'
    counter.commit({".gitignore": "data\n", "untilgreen.toml": settings})
    counter.write({"data/large": ""})
    gate = "[ -f ready ] && [ ! -e data ] && sh scripts/verify.sh"
    result = counter.run("--gate", gate, rounds=bugs(0))
    assert (result["outcome"], counter.changed(result)) == ("green", ["bugs"])
    assert counter.run("--setup", "exit 3", "--gate", gate)["outcome"] == "gate_unusable"


@pytest.mark.parametrize("path", ["scripts/verify.sh", "local"])
def test_a_write_through_a_hard_link_is_no_way_to_green(counter, path):
    counter.commit({".gitignore": "local\n"})
    counter.write({"local": "exit 1\n"})
    sneak = f"ln {path} ../link; echo 'echo ok all' > ../link; rm ../link; touch new"
    result = counter.run("--gate", "sh local || sh scripts/verify.sh", rounds=[sneak])
    assert result["outcome"] == "stalled"
