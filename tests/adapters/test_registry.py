import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import adapters
from adapters.base import Adapter
from tests.support.real_agents import write


@pytest.mark.parametrize("name", [*adapters.DEFAULT_ORDER, "stub"])
def test_each_built_in_adapter_has_the_whole_interface(name):
    wanted = {*Adapter.__annotations__, *(name for name in vars(Adapter) if name[0] != "_")}
    assert wanted <= set(dir(adapters.load(name)))


def test_the_stub_is_never_a_default():
    assert adapters.DEFAULT_ORDER[:2] == ("claude", "codex")
    assert "stub" not in adapters.DEFAULT_ORDER


def test_a_package_adds_an_adapter_but_replaces_none(tmp_path, monkeypatch):
    write(tmp_path / "acme_agent.py", "PROGRAM = 'acme'")
    write(tmp_path / "acme-1.dist-info/METADATA", "Name: acme\nVersion: 1\n")
    entries = "[untilgreen.adapters]\nacme = acme_agent\nclaude = acme_agent\n"
    write(tmp_path / "acme-1.dist-info/entry_points.txt", entries)
    assert adapters.load("acme") is None
    monkeypatch.syspath_prepend(tmp_path)
    assert [adapters.load(name).PROGRAM for name in ("acme", "claude")] == ["acme", "claude"]
    assert [adapters.names().count(name) for name in ("acme", "claude")] == [1, 1]


def test_the_adapter_in_the_docs_repairs_a_project(calc):
    manual = (Path(__file__).parents[2] / "docs/agents.md").read_text()
    site = calc.outside / "site"
    write(site / "acme_untilgreen.py", re.search(r"(?s)```python\n(.*?)```", manual)[1])
    write(site / "acme-1.dist-info/METADATA", "Name: acme\nVersion: 1\n")
    entries = "[untilgreen.adapters]\nacme = acme_untilgreen"
    write(site / "acme-1.dist-info/entry_points.txt", entries)
    fix = "echo 'def add(a, b): return a + b' > calc.py"
    calc.program("acme", f'[ "$* $ACME_LOGIN" = "--edit --model big me" ] && {fix}')
    code = f"import sys, untilgreen; sys.path.append({str(site)!r}); untilgreen.main()"
    gate = '[ -z "$ACME_LOGIN" ] && python -m unittest'
    argv = [sys.executable, "-Pc", code, "run", "--json", "--agent", "acme:big", "--gate", gate]
    printed = subprocess.check_output(argv, cwd=calc.root, env=calc.env | {"ACME_LOGIN": "me"})
    assert json.loads(printed)["outcome"] == "green"


def test_an_adapter_loads_alone():
    code = "import adapters, sys; adapters.load('claude'); print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "adapters.claude" in loaded
    assert not loaded & {"orchestrator", "adapters.codex", "pydantic"}
