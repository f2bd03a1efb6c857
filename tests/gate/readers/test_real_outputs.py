import pytest

from tests.support.outputs import CASES, FOLDER, facts, labels, read_case


def test_every_output_has_labels():
    outputs = {path.name for path in FOLDER.iterdir() if path.suffix in (".txt", ".xml")}
    assert outputs == set(CASES)


@pytest.mark.parametrize("name", CASES)
def test_it_reads_as_labelled(name):
    assert facts(read_case(name), CASES[name]["exit_code"]) == labels(name)


@pytest.mark.parametrize(
    "name",
    [
        "pytest-invalid-utf8.txt",
        "pytest-os-exit0.txt",
        "pytest-all-skipped.txt",
        "script-masked-exit.txt",
        "go-green.txt",
        "npm-jest.txt",
        "node-junit.xml",
        "shell-not-found.txt",
    ],
)
def test_the_gate_command_gives_the_same(make_project, name):
    project = make_project({"out": (FOLDER / name).read_bytes()})
    result = project.json("gate", "--gate", f"cat out; exit {CASES[name]['exit_code']}")
    result["failing_names"].sort()
    assert {key: result[key] for key in labels(name)} == labels(name)
