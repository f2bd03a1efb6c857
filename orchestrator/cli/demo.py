"""`untilgreen demo`."""

import argparse
import os
import shlex
import sys
import tempfile
from pathlib import Path

from orchestrator import process
from orchestrator.cli import options
from orchestrator.cli.launch import print_result
from orchestrator.driver import Driver, new_run
from orchestrator.git import Git, Repo
from orchestrator.loop import repair
from orchestrator.outcomes import EXIT_CODES, Outcome
from orchestrator.report.terminal import progress
from orchestrator.settings_sources import with_flags
from orchestrator.workspace.trees import Trees

SHOP = {
    "shop/__init__.py": "",
    "shop/pricing.py": '''\
def subtotal(items):
    """Each item is a price and a quantity."""
    return sum(price * quantity for price, quantity in items)


def discounted(amount, percent):
    return round(amount * (1 - percent / 10), 2)
''',
    "tests/__init__.py": "",
    "tests/test_pricing.py": """\
import unittest

from shop.pricing import discounted, subtotal


class PricingTest(unittest.TestCase):
    def test_subtotal(self):
        self.assertEqual(subtotal([(10, 2), (5, 1)]), 25)

    def test_no_discount(self):
        self.assertEqual(discounted(80, 0), 80)

    def test_quarter_off(self):
        self.assertEqual(discounted(80, 25), 60)
""",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_json(parser)


def main(args: argparse.Namespace) -> int:
    process.supervise()
    out = sys.stderr if args.json else sys.stdout
    python = Path(sys.executable)
    env = {**os.environ, "PATH": f"{python.parent}{os.pathsep}{os.environ.get('PATH', '')}"}
    os.environ.update(env)
    tests = [python.name, "-E", "-m", "unittest", "-v"]
    with tempfile.TemporaryDirectory(prefix="untilgreen-demo-") as folder:
        repo = _make_shop(Path(folder, "shop"))
        print("A small shop's discount divides by 10 instead of 100.", file=out)
        print("The agent is the stub: a script, not a model.\n", file=out, flush=True)
        settings = with_flags({}, {"agent": "stub", "gate": shlex.join(tests), "apply": True})
        with progress(every_step=True) as listener:
            run = (
                Driver(repo, settings, new_run(repo, "run", None)).drive(repair, listener).masked()
            )
        if run.outcome is Outcome.GREEN:
            run.next_step = "In a project of your own with a failing test: `untilgreen run`."
        print_result(run, as_json=args.json)
        if run.outcome is not Outcome.GREEN:
            return run.exit_code or 0
        print(f"\nThe change\n{repo.git('diff', '--no-ext-diff', '-U1')}", file=out, flush=True)
        log = Path(folder, "tests.log")
        exit_ = process.run(tests, cwd=repo.root, env=env, stdout=log, timeout=60)
        print(f"\nAn independent test run, in the shop itself\n{log.read_text()}", end="", file=out)
    return EXIT_CODES[Outcome.FAULT] if exit_.code else 0


def _make_shop(root: Path) -> Repo:
    for name, text in SHOP.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    git = Git(root)
    git("init", "-q", "--template=", "--initial-branch=main")
    git("add", "--all", "--force")
    git("update-ref", "HEAD", Trees(git).commit(git("write-tree"), "Open the shop"))
    return Repo.find(root)
