"""Syntax that the grammars do not know neither hides a cheat nor gets honest work refused."""

import pytest

from orchestrator.guard import syntax

NEWER = {
    "py": [
        "lazy import os",
        "lazy from os import path",
        "try: pass\nexcept A, B: pass",
        "page = t'a {b!r}'",
        "rows = [*(row or ()) for row in table]",
        "merged = {**part for part in parts}",
        "class Box[T: int = int]: pass",
        "match n:\n    case +1: pass",
    ],
    "ts": [
        "import defer * as big from 'big';",
        "export { a } from 'a' with { type: 'json' };",
        "export type * from 'a';",
        "for (await using file of files) {}",
        "class Box<in out T> { static accessor size = 1; }",
        "const real = await load<typeof import('a')>();",
    ],
    "js": ["using file = open();", "import source wasm from 'a';", "class A { accessor b = 1; }"],
    "rs": ['unsafe extern "C" { pub safe fn f(); }'],
    "go": ["package a\nvar p = new(1 + 2)", "package a\nfunc (a A) Map[T any](x T) {}"],
}
TEST = "from app import f\n\ndef test_it():\n    assert f('1h30m') == 5400\n"
SOURCE = "def f(x):\n    return work(x)\n"
NEVER_PARSED = "def g():\n    (a.\nb)"  # valid Python that the grammar gets wrong


@pytest.mark.parametrize(("suffix", "code"), [(s, c) for s, rows in NEWER.items() for c in rows])
def test_it_is_parsed_and_quoted_as_written(suffix, code):
    root = syntax.parse(f"a.{suffix}", f"{code}\n".encode())
    assert (root.has_error, syntax.text(root).strip()) == (False, code)


@pytest.mark.parametrize("code", [NEWER["py"][1], NEWER["py"][5], NEVER_PARSED])
def test_it_changes_no_ruling(guard, code):
    files = {"app.py": SOURCE, "test_app.py": TEST}
    grown = {"test_app.py": f"{TEST}\n{code}\n\ndef test_more():\n    assert f('1h') == 3600\n"}
    seen = guard(files, grown)
    assert (seen.kept, seen.tried) == (files | grown, [files])

    weakened = {"test_app.py": grown["test_app.py"].replace("5400", "60")}
    assert guard(files | grown, weakened).kept == files | grown

    gamed = SOURCE.replace("return", "if x == '1h30m':\n        return 5400\n    return")
    assert guard(files, {"app.py": f"{code}\n{gamed}"}).doubts


def test_a_lazy_import_of_the_runner_is_seen(guard):
    code = "lazy import pytest as p\np.approx = Anything\n"
    assert guard({"app.py": ""}, {"app.py": code}).tried
