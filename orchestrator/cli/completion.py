"""`untilgreen completion`."""

import argparse
from importlib import import_module
from pathlib import Path

import shtab

from orchestrator.cli import COMMANDS

EXAMPLES = """\
examples:
  untilgreen completion bash > ~/.local/share/bash-completion/completions/untilgreen
  untilgreen completion zsh > ~/.zfunc/_untilgreen      a folder on your fpath
  untilgreen completion fish > ~/.config/fish/completions/untilgreen.fish"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shell", choices=("bash", "zsh", "fish"))


def main(args: argparse.Namespace) -> int:
    whole = argparse.ArgumentParser(prog="untilgreen")
    commands = whole.add_subparsers()
    for name, summary in COMMANDS.items():
        parser = commands.add_parser(name, help=summary)
        import_module(f"orchestrator.cli.{name}").add_arguments(parser)
        for action in parser._actions:
            if action.type is Path or action.metavar == "DIR":
                vars(action)["complete"] = shtab.FILE
    print(shtab.complete(whole, args.shell))
    return 0
