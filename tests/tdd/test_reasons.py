import subprocess
import sys
from pathlib import Path

import pytest

from orchestrator.gate.readers import read_output
from orchestrator.tdd.reasons import mistake_in
from orchestrator.tdd.stubs import implemented

# Real output of Node 20, Jest 30 and Vitest 3. Each test's title says how it fails.
RECORDED = Path(__file__).parents[1] / "data/red-output"
PYTHON_TESTS = {
    "right_assertion": "assert lib.one() == 2",
    "right_stub": "lib.stub()",
    "right_stub_that_returns_nothing": "lib.nothing().total",
    "right_expects_such_words": "self.assertEqual('', 'NameError: x is not defined')",
    "right_stub_in_a_raises": "self.assertRaises(ValueError, lib.stub)",
    "wrong_name": "missing()",
    "wrong_import": "import nowhere",
    "wrong_import_of_a_name": "from lib import missing",
    "wrong_attribute": "lib.missing()",
    "wrong_signature": "lib.one(strict=True)",
    "wrong_syntax": "exec('def')",
}


def assert_sorted_by_title(output, tests, count):
    failures = read_output(output, 1, None, []).failures
    assert len(failures) == count
    found = {one.name: bool(mistake_in(one, tests)) for one in failures if "bug" not in one.name}
    assert found == {name: "wrong" in name for name in found}


@pytest.mark.parametrize("runner", ["node-tap", "node-spec", "jest", "vitest"])
def test_javascript_reasons(runner):
    assert_sorted_by_title(RECORDED / f"{runner}.txt", "throws(/rate is not defined/)", 10)


@pytest.mark.parametrize("runner", ["pytest", "unittest"])
def test_python_reasons(tmp_path, runner):
    lib = "def one(): return 1\ndef nothing(): pass\ndef stub(): raise NotImplementedError\n"
    cases = "".join(f"  def test_{name}(self): {body}\n" for name, body in PYTHON_TESTS.items())
    tests = f"import lib, unittest\nclass T(unittest.TestCase):\n{cases}"
    (tmp_path / "lib.py").write_text(lib)
    (tmp_path / "test_lib.py").write_text(tests)
    with (tmp_path / "output").open("w") as output:
        subprocess.run([sys.executable, "-m", runner], cwd=tmp_path, stdout=output, stderr=output)
    assert_sorted_by_title(tmp_path / "output", tests, len(PYTHON_TESTS))


OLD = "def add(a, b):\n    return a + b\n"


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("a.py", f'{OLD}def f(a):\n    """Doc."""\n    raise NotImplementedError("f")\n'),
        ("a.py", f"{OLD}def f(): ...\ndef g(): pass\ndef h(): return False, []\nLIMIT = 2 * 3\n"),
        ("a.py", "class E(Exception):\n  def __init__(self, a):\n    self.a = a\n"),
        ("a.py", "def add(a, b, c=0):\n  if c:\n    raise NotImplementedError\n  return a + b\n"),
        ("a.js", "function f() { throw new Error('todo'); }\nconst g = () => null, h = () => {};"),
        ("a.ts", "export function f(a: number): string { void a; return ''; }"),
        ("a.rs", "fn f() -> u8 { todo!() }\n#[test]\nfn t() { let a = f(); assert!(a > 1); }"),
        ("a.go", 'package a\nfunc F() (int, error) { return 0, errors.New("not implemented") }'),
        ("a.go", 'package a\nfunc F() int { panic("no") }'),
    ],
)
def test_stubs(path, code):
    assert implemented(path, OLD.encode() if path == "a.py" else b"", code.encode()) == []


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("a.py", "def f(a):\n    return a * 2\n"),
        ("a.py", "def f(todo):\n    return todo.done\n"),
        ("a.py", "class A:\n  def f(self, a):\n    if a < 0:\n      raise ValueError\n"),
        ("a.js", "const f = (a) => a.length;"),
        ("a.js", "function f(a) { for (const b of a) log(b); throw new Error('todo'); }"),
        ("a.rs", "fn f(a: u8) -> u8 { a + 1 }"),
        ("a.go", "package a\nfunc f(a int) int { return a * 2 }"),
    ],
)
def test_implementations(path, code):
    assert implemented(path, b"", code.encode()) == ["f"]
