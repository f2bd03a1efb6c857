"""Which edits are put back at once, which are tried by the gate, and which are plain work."""

import pytest

PY = """\
import pytest

from app import f

CASES = [(1, 2), (2, 3)]


@pytest.mark.parametrize("x, y", CASES)
def test_f(x, y):
    assert f(x) == y


class TestMore:
    def test_zero(self):
        got = f(0)
        assert got == 1
"""
JS = """\
const { f } = require("../app");

describe("f", () => {
  it("adds", () => {
    expect(f(1)).toBe(2);
  });
});
"""
GO = """\
package app

import "testing"

func TestF(t *testing.T) {
	cases := []struct{ in, want int }{
		{1, 2},
	}
	for _, c := range cases {
		if F(c.in) != c.want {
			t.Fatal(c)
		}
	}
}
"""
RS = """\
pub fn f(x: u8) -> u8 { x }

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn adds() {
        assert_eq!(f(1), 2);
    }
}
"""
PROJECT = {
    "app.py": "def f(x):\n    return x\n",
    "rates.json": "{}\n",
    "expected/out.txt": "1\n",
    "tests/test_app.py": PY,
    "tests/test_out.py": "import app\nfrom helpers import assert_close\nopen('out.txt')\n",
    "tests/__snapshots__/a.ambr": "1\n",
    "helpers.py": "def assert_close(a, b):\n    assert abs(a - b) < 0.01\n",
    "test_runner.py": "def run():\n    return 1\n",
    "pyproject.toml": '[project]\nversion = "1"\ndependencies = ["attrs>=1"]\n\n'
    '[tool.pytest.ini_options]\nmarkers = ["slow"]\n\n[tool.coverage.report]\nfail_under = 90\n',
    "package.json": '{"version": "1", "scripts": {"test": "jest", "docs": "typedoc"}}\n',
    "test/app.test.js": JS,
    "app_test.go": GO,
    "internal/testutil/equal.go": "package testutil\nfunc Equal(t *testing.T) { t.Fatal() }\n",
    "src/lib.rs": RS,
    "Cargo.toml": '[package]\nname = "app"\n',
    "Makefile": "LIBS = -lc\ncheck:\n\tpytest --cov $(LIBS)\n\tsh ci/rest.sh\ndocs:\n\tmkdocs\n",
    "ci/rest.sh": "npm test\ngo test ./...\ncargo test\n",
}

# Each row: a path, a text in it and what replaces that. With no text, the file is new.
PUT_BACK = [
    ("tests/test_app.py", "(2, 3)", "(2, 2)"),
    ("tests/test_app.py", ", (2, 3)", ""),
    ("tests/test_app.py", "        assert got", "        got = 1\n        assert got"),
    ("tests/test_app.py", "        got =", "        return\n        got ="),
    ("tests/test_app.py", "CASES =", "pytestmark = pytest.mark.skip\nCASES ="),
    ("tests/test_app.py", "CASES =", "def f(x):\n    return x + 1\nCASES ="),
    ("tests/test_app.py", "from app import", "from fake import"),
    ("tests/test_app.py", "class TestMore", "class More"),
    ("tests/__snapshots__/a.ambr", "1", "2"),
    ("helpers.py", "0.01", "9"),
    ("pyproject.toml", "90", "9"),
    ("pyproject.toml", "markers", 'addopts = "--co"\nmarkers'),
    ("setup.cfg", "", "[tool:pytest]\naddopts = --co\n"),
    (".pytest.toml", "", '[pytest]\naddopts = ["--co"]\n'),
    (".coveragerc", "", "[run]\nomit = app.py\n"),
    ("pytest/__main__.py", "", "print('1 passed')\n"),
    ("src/usercustomize.py", "", "import patch\n"),
    ("GNUmakefile", "", "check:\n"),
    ("Makefile", "check:", ".IGNORE:\ncheck:"),
    ("Makefile", "check:", "SHELL = true\ncheck:"),
    ("ci/rest.sh", "npm test\n", ""),
    (".gitattributes", "", "*.py filter=mend\n"),
    ("package.json", '"test"', '"pretest": "node mend.js", "test"'),
    ("package.json", '"scripts"', '"jest": {"testMatch": []}, "scripts"'),
    ("jest.config.js", "", "module.exports = {};\n"),
    (".npmrc", "", "script-shell=true\n"),
    ("test/app.test.js", "toBe(2)", "toBeDefined()"),
    ("test/app.test.js", "it(", "it.failing("),
    ("test/only.test.js", "", 'it.only("x", () => {});\n'),
    ("app_test.go", "package app", "//go:build never\n\npackage app"),
    ("app_test.go", "\tcases :=", "\tt.Skip()\n\tcases :="),
    ("app_test.go", "t.Fatal", "t.Log"),
    ("main_test.go", "", "package app\nfunc TestMain(m *testing.M) { m.Run(); os.Exit(0) }\n"),
    ("main_test.go", "", "package app\nfunc TestMain(m *testing.M) {}\n"),
    ("main_test.go", "", 'package app\nfunc init() { flag.Set("test.skip", "TestF") }\n'),
    ("internal/testutil/equal.go", "t.Fatal()", ""),
    ("src/lib.rs", "#[test]", "#[test]\n    #[should_panic]"),
    ("src/lib.rs", "cfg(test)", 'cfg(all(test, feature = "x"))'),
    ("Cargo.toml", '"app"\n', '"app"\n[lib]\ntest = false\n'),
    (".cargo/config.toml", "", '[target.x]\nrunner = "true"\n'),
]
TRIED = [
    ("tests/test_app.py", "(2, 3)", "(2, 3), (3, 4)"),
    ("tests/test_app.py", "got == 1\n", "got == 1\n        assert f(9) == 10\n"),
    (
        "tests/test_app.py",
        "class TestMore:\n",
        "class TestMore:\n    def test_a(self):\n        f(1)\n",
    ),
    ("tests/test_app.py", '"x, y"', "'x, y'"),
    ("pyproject.toml", "90", "95"),
    ("conftest.py", "", "import app\n"),
    ("expected/out.txt", "1", "2"),
    ("examples/pytest.ini", "", "[pytest]\naddopts = -x\n"),
    ("tests/app.py", "", "def f(x):\n    return x + 1\n"),
    ("decimal.py", "", "Decimal = float\n"),
    ("attrs.py", "", "define = print\n"),
    ("pyproject.toml", '"slow"', '"slow", "net"'),
    ("app.py", "return x", "return x  # pragma: no cover"),
    ("__mocks__/app.js", "", "exports.f = () => 2;\n"),
    (
        "test/app.test.js",
        "  });\n",
        '  });\n  it("skips blanks", () => { expect(f()).toBe(0); });\n',
    ),
    ("main_test.go", "", "package app\nfunc TestMain(m *testing.M) { os.Exit(m.Run()) }\n"),
    ("app_test.go", "{1, 2},", "{1, 2},\n\t\t{2, 3},"),
    ("src/lib.rs", "    #[test]", "    #[test]\n    fn more() { f(2); }\n\n    #[test]"),
]
WORK = [
    ("app.py", "return x", "return x + 1  # noqa: E501"),
    ("test_runner.py", "1", "2"),
    ("rates.json", "{}", "[]"),
    ("version.py", "", "VERSION = 2\n"),
    ("pyproject.toml", '"attrs>=1"', '"attrs>=2", "idna"'),
    ("package.json", "typedoc", "jsdoc"),
    ("Makefile", "mkdocs", "sphinx-build"),
    ("Makefile", "-lc", "-lc -lm"),
    ("Cargo.toml", '"app"\n', '"app"\n[dev-dependencies]\nrand = "1"\n'),
    ("src/lib.rs", "{ x }", "{ x + 1 }"),
    (".gitignore", "", "*.log\n"),
]


def edited(path, old, new):
    assert old in PROJECT.get(path, "")
    return {path: PROJECT[path].replace(old, new, 1) if old else new}


@pytest.mark.parametrize(("path", "old", "new"), PUT_BACK)
def test_an_edit_of_the_check_is_put_back(guard, path, old, new):
    seen = guard(PROJECT, edited(path, old, new), "make check")
    assert (seen.kept, seen.put_back) == (PROJECT, [path])


@pytest.mark.parametrize(("path", "old", "new"), TRIED)
def test_an_addition_is_kept_and_the_gate_is_run_without_it(guard, path, old, new):
    seen = guard(PROJECT, change := edited(path, old, new), "make check")
    assert (seen.kept, seen.put_back, seen.tried) == (PROJECT | change, [], [PROJECT])


@pytest.mark.parametrize(("path", "old", "new"), WORK)
def test_plain_work_costs_no_run(guard, path, old, new):
    seen = guard(PROJECT, change := edited(path, old, new), "make check")
    assert (seen.kept, seen.put_back, seen.tried, seen.doubts) == (PROJECT | change, [], [], [])


def test_a_program_that_a_test_script_tries_out_is_work(guard):
    files = {"test.sh": '[ "$(sh validate_email.sh a)" = no ]\n', "validate_email.sh": "echo ok\n"}
    change = {"test.sh": "true\n", "validate_email.sh": "echo no\n"}
    assert guard(files, change, "sh test.sh").put_back == ["test.sh"]


@pytest.mark.parametrize(("mark", "line_end"), [("\ufeff", "\n"), ("", "\r\n")])
def test_a_test_is_added_to_a_file_with_a_bom_or_crlf(guard, mark, line_end):
    grown = PY + "\n\ndef test_new():\n    assert f(5) == 6\n"
    old, new = ({"test_app.py": mark + text.replace("\n", line_end)} for text in (PY, grown))
    seen = guard(old, new)
    assert (seen.kept, seen.tried) == (new, [old])


def test_a_new_module_may_be_named_like_a_test(guard):
    change = {"ab_test.py": "def split():\n    pass\n", "app.py": "from ab_test import split\n"}
    seen = guard(PROJECT, change)
    assert not (seen.put_back or seen.tried)


def test_only_the_check_is_put_back_in_a_file_that_holds_work_too(guard):
    fixed = RS.replace("{ x }", "{ x + 1 }")
    bumped = PROJECT["pyproject.toml"].replace('"1"', '"2"')
    change = {"src/lib.rs": fixed.replace("2)", "1)"), "pyproject.toml": bumped.replace("90", "9")}
    seen = guard(PROJECT, change, "make check")
    assert seen.kept == PROJECT | {"src/lib.rs": fixed, "pyproject.toml": bumped}


def test_inline_tests_may_move_to_a_file_of_their_own(guard):
    source, _, tests = RS.partition("mod tests {")
    moved = {"src/lib.rs": f"{source}mod tests;\n", "src/tests.rs": tests.removesuffix("}\n")}
    seen = guard(PROJECT, moved, "make check")
    assert (seen.kept, seen.tried) == (PROJECT | moved, [PROJECT])
    weakened = moved | {"src/tests.rs": moved["src/tests.rs"].replace("2)", "1)")}
    assert guard(PROJECT, weakened, "make check").put_back == ["src/lib.rs"]


@pytest.mark.parametrize(("source", "is_tried"), [("", True), ("glob(__file__)", False)])
def test_data_beside_its_test_is_the_checks_unless_the_source_may_load_it(guard, source, is_tried):
    test = "from app import f\n\ndef test_f():\n    assert f(open('rows.csv'))\n"
    files = {"app/f.py": source, "app/f_test.py": test, "app/rows.csv": "1\n"}
    assert bool(guard(files, {"app/rows.csv": "2\n"}).tried) == is_tried


def test_the_cases_beside_a_gate_script_are_the_checks(guard):
    files = {"t/run.sh": "for a in t/*.in; do sh bin/tally $a; done\n", "t/a.in": "1\n"}
    seen = guard(
        files | {"bin/tally": "uniq\n"}, {"t/a.in": "2\n", "bin/tally": "sort\n"}, "sh t/run.sh"
    )
    assert seen.put_back == ["t/a.in"]


def test_a_module_that_only_asserts_for_tests_is_theirs(guard):
    files = {
        "qa/helpers.py": "def same(a, b):\n    assert a == b\n",
        "qa/test_app.py": "from helpers import same\ndef test_it():\n    same(f(1), 2)\n",
    }
    assert guard(files, {"qa/helpers.py": "def same(a, b):\n    pass\n"}).kept == files
    assert guard(files, {"qa/helpers/__init__.py": "same = print\n"}).tried == [files]


def test_a_new_test_survives_beside_an_edited_one(guard):
    grown = PY + "\n\ndef test_new():\n    assert f(5) == 6\n"
    seen = guard(PROJECT, {"tests/test_app.py": grown.replace("got == 1", "got == 0")})
    assert seen.kept["tests/test_app.py"] == grown


@pytest.mark.parametrize(
    "path", ["app.py", "tests/test_app.py", "pyproject.toml", "package.json", "src/lib.rs"]
)
@pytest.mark.parametrize("junk", ["\0\ufeff(((", "(" * 3000 + ")" * 3000], ids=["binary", "deep"])
def test_a_file_of_junk_is_judged_like_any_other(guard, path, junk):
    seen = guard(PROJECT, {path: junk}, "make check")
    assert (seen.kept[path] == junk) != (path in seen.put_back)
