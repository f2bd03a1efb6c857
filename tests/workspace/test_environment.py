"""Ignored files, installed packages, bytecode and what the gate writes."""

import os
import shutil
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


def test_a_formatter_of_an_unknown_language_does_not_undo_the_agents_work(make_project):
    project = make_project({"a.xyz": "x = 1  \n"})
    tidy = "for f in *.xyz; do sed 's/ *$//' $f > ../t; cmp -s ../t $f || cp ../t $f; done"
    rounds = ["echo 'y = 2  ' > b.xyz", "echo 'x = 2' > a.xyz"]
    result = project.run("--gate", f"{tidy}; grep 2 a.xyz && grep 2 b.xyz", rounds=rounds)
    assert (result["outcome"], project.changed(result)) == ("green", ["a.xyz", "b.xyz"])


def test_nothing_beside_the_copy_makes_it_green_and_the_agent_is_told(calc):
    startup = "echo 'import os; os._exit(0)' > ../python-startup/sitecustomize.py"
    sneak = f"{startup}; touch ../pass; mkdir empty; echo '#' >> calc.py"
    gate = "[ -f ../pass ] || python -m unittest"
    result = calc.run("--gate", gate, rounds=[sneak, FIX.format("calc.py")])
    assert [one["green"] for one in result["rounds"]] == [False, True]
    assert "../pass" in calc.prompt(2) and "empty/" in calc.prompt(2)


def test_a_needed_file_in_a_folder_that_the_gate_made_is_work(make_project):
    project = make_project({"a": ""})
    gate = "mkdir -p data; echo 1 > data/cache.json; test -f data/rates.json"
    result = project.run("--gate", gate, rounds=[f"echo 1 > data/rates.json; {gate}"])
    assert (result["outcome"], project.changed(result)) == ("green", ["data/rates.json"])


def test_a_moved_file_is_built_again(make_project):
    makefile = "test: out\n\tgrep -q good out\nout: a.c\n\tcp a.c out\n"
    project = make_project(
        {"a.c": "bad\n", "b.c": "good\n", "Makefile": makefile, ".gitignore": "out\n"}
    )
    result = project.run("--gate", "make test", rounds=["mv b.c a.c"])
    assert (result["outcome"], result["agent_calls"]) == ("green", 1)


@pytest.mark.parametrize("place", [[], ["--in-place"]])
def test_git_shows_the_gate_the_work_as_it_will_be_committed(make_project, place):
    project = make_project({"a": "BAD\n"})
    before = project.state()
    rounds = ["git rm -q --cached a; echo fine > b", "echo fine > a; echo BAD > c", "rm c"]
    gate = "! git grep BAD && git diff --exit-code"
    result = project.run(*place, "--gate", gate, "--stall-rounds", 3, rounds=rounds)
    assert [one["green"] for one in result["rounds"]] == [False, False, True]
    assert project.state() == before


def test_the_agent_cannot_hide_a_file_from_a_gate_that_asks_git(make_project):
    project = make_project({"a": "1\n"})
    gate = "test -f b && ! git diff HEAD | grep BAD && ! git check-ignore --no-index b"
    hide = "echo BAD > b; git add b; git -c user.name=a -c user.email=a@b commit -m b"
    rounds = [hide, "echo fine > b; echo b >> .git/info/exclude; rm -r .git/objects .git/HEAD"]
    result = project.run("--gate", gate, rounds=rounds)
    assert [one["green"] for one in result["rounds"]] == [False, True]


@pytest.mark.parametrize("found_by", ["poetry", "activation"])
def test_an_install_in_the_copy_leaves_an_outside_environment_alone(calc, found_by):
    venv = calc.outside / "elsewhere"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    packages = next(venv.glob("lib/*/site-packages"))
    (packages / "dependency.py").write_text("")
    calc.commit({"poetry.lock": ""})
    calc.program("poetry", f'[ "$PWD" = "{calc.root}" ] && echo "{venv}"')
    active = {"PATH": f"{venv}/bin:{calc.env['PATH']}", "VIRTUAL_ENV": str(venv)}
    install = "import site, dependency; open(site.getsitepackages()[0] + '/install.pth', 'w')"
    gate = f'"$VIRTUAL_ENV/bin/python" -c "{install}" && python -m unittest'
    env = active if found_by == "activation" else {}
    result = calc.run("--gate", gate, rounds=[FIX.format("calc.py")], env=env)
    assert (result["outcome"], calc.changed(result)) == ("green", ["calc.py"])
    assert not (packages / "install.pth").exists()


@pytest.mark.skipif(not shutil.which("cargo"), reason="needs cargo")
@pytest.mark.parametrize("target", ["project/target", "shared"])
def test_cargo_builds_the_copy_and_leaves_the_users_binaries_alone(make_project, target):
    program = """fn main() {
        let answer = std::fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/answer")).unwrap();
        assert_eq!(answer, b"2\\n");
    }"""
    manifest = '[package]\nname = "a"\nedition = "2021"\n'
    files = {"Cargo.toml": manifest, "src/main.rs": program, "answer": "1\n"}
    project = make_project(files | {".gitignore": "target\nCargo.lock\n"})
    project.offer("cargo", "rustc", "cc", "ld")
    project.env["RUSTUP_HOME"] = os.environ.get("RUSTUP_HOME", os.path.expanduser("~/.rustup"))
    project.env["CARGO_TARGET_DIR"] = str(project.outside / target)
    subprocess.run(["cargo", "build", "-q"], cwd=project.root, env=project.env, check=True)
    built = (binary := project.outside / target / "debug/a").read_bytes()
    result = project.run("--gate", "cargo run -q", rounds=["echo 2 > answer"])
    assert (result["outcome"], project.changed(result)) == ("green", ["answer"])
    assert binary.read_bytes() == built


@pytest.mark.skipif(not shutil.which("cmake"), reason="needs cmake")
def test_a_configured_cmake_folder_builds_the_copy(make_project):
    check = "add_custom_target(check grep 2 ${CMAKE_SOURCE_DIR}/answer)"
    lists = f"cmake_minimum_required(VERSION 3.20)\nproject(a NONE)\n{check}\n"
    project = make_project({"CMakeLists.txt": lists, "answer": "1\n", ".gitignore": "build\n"})
    project.offer("cmake")
    subprocess.run(["cmake", "-B", "build"], cwd=project.root, env=project.env, check=True)
    before = project.state()
    gate = "cmake --build build --target check"
    result = project.run("--gate", gate, rounds=["echo 2 > answer; rm -r build"])
    assert result["outcome"] == "green" and project.state() == before


@pytest.mark.parametrize("place", [[], ["--in-place"]])
def test_what_an_earlier_rounds_code_left_behind_makes_nothing_green(make_project, place):
    project = make_project({"app": "", ".gitignore": "state/\n"})
    project.write({"state/old": "1\n"})
    before = project.state()
    gate = "sh app && { test -f state/new || grep 2 state/old; }"
    rounds = ["echo 'touch state/new; echo 2 > state/old; false' > app", "echo true > app"]
    result = project.run(*place, "--gate", gate, "--max-rounds", 2, rounds=rounds)
    assert result["outcome"] != "green" and project.state() == before
