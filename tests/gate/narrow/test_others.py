import json

import pytest

from tests.support.folders import ENV, Folder, needs

JS = """
describe('cart (a+b)', () => {
  test('costs $1.00 [net]', () => { expect(globalThis.process.env.FIXED).toBe('1') })
  test('costs $1x00 n', () => {})
  describe('inner', () => { test('a > b', () => { expect(process.env.FIXED).toBe('1') }) })
})
test('adds', () => { expect(process.env.FIXED).toBe('1') })
test('adds twice', () => {})
"""
GO = """
package {}
import "testing"
func TestPut(t *testing.T) {{ {} }}
func TestPutAll(t *testing.T) {{}}
"""
RUST = """
#[test] fn adds() { panic!() }
#[test] fn adds_twice() {}
mod inner { #[test] #[should_panic] fn panics() {} }
"""


def node_project(tmp_path, tool, script):
    threshold = {"coverageThreshold": {"global": {"lines": 100}}}
    files = {
        "web/package.json": json.dumps({"scripts": {"test": script}, "jest": threshold}),
        "web/t/[id] a.test.js": JS,
        "web/t/b.test.js": "test('adds', () => {})",
    }
    return Folder(tmp_path, files).with_node_modules(tool)


@pytest.mark.parametrize(
    ("tool", "script", "line"),
    [
        pytest.param("jest", "", "cd web && jest --coverage -i t/", marks=needs("jest")),
        pytest.param("jest", "true && jest --coverage", "cd web && npm test", marks=needs("jest")),
        pytest.param("vitest", "", "cd web && vitest --globals=true run t/", marks=needs("vitest")),
        pytest.param("vitest", "vitest run --globals", "cd web && npm test", marks=needs("vitest")),
    ],
)
def test_node_runs_exactly_the_failing_tests(tmp_path, tool, script, line):
    project = node_project(tmp_path, tool, script)
    only, passed = project.narrow(line)
    assert passed == 0
    code, fixed = project.run(only.run, env=ENV | {"FIXED": "1"})
    assert (code, fixed.passed) == (0, 3)


@needs("go")
def test_go_runs_only_the_failing_tests_of_the_failing_packages(tmp_path):
    files = {
        "go.mod": "module example.com/shop\ngo 1.20\n",
        "a/a_test.go": GO.format("a", 't.Run("two words", func(t *testing.T) { t.Fail() })'),
        "b/b_test.go": GO.format("b", ""),
    }
    project = Folder(tmp_path, files)
    assert project.run_detected() == [(2, 3)]
    assert project.narrow("go test -timeout 1m ./... -v")[1] == 0


@needs("cargo")
def test_cargo_runs_only_the_failing_tests_of_every_binary(tmp_path):
    files = {
        "Cargo.toml": "[package]\nname = 'shop'\nversion = '0.1.0'\nedition = '2021'\n",
        "src/lib.rs": RUST,
        "tests/outer.rs": "#[test] fn outer() { panic!() }",
    }
    project = Folder(tmp_path, files)
    assert project.run_detected() == [(3, 1)]
    assert project.narrow("cargo test --no-fail-fast")[1] == 0
    assert project.narrow("cargo test adds -- --test-threads 1")[1] == 0
