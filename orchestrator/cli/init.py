"""`untilgreen init`: writes the project's gate down."""

import argparse
import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path

import tomlkit

from orchestrator.gate.detect import detect
from orchestrator.git import Repo
from orchestrator.outcomes import CannotProceed, Outcome
from orchestrator.settings import Stage
from orchestrator.settings_sources import PROJECT_FILE, load_settings

_SETTINGS, _NOTES = Path(PROJECT_FILE), Path("AGENTS.md")
_START, _END = b"<!-- untilgreen: checks -->", b"<!-- untilgreen: end -->"
_OUR_NOTE = re.compile(_START + b"(?:(?!" + _START + b").)*?" + _END, re.DOTALL)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    for option, meaning in (
        ("--gate", "a stage of the gate, in place of the detected ones; repeatable"),
        ("--full-gate", "a stage that follows a green gate; repeatable"),
    ):
        parser.add_argument(option, action="append", type=_stage, metavar="CMD", help=meaning)
    parser.add_argument("--force", action="store_true", help="replace the gate in untilgreen.toml")
    parser.add_argument(
        "--agents-md",
        action=argparse.BooleanOptionalAction,
        help="note the commands in AGENTS.md; on a terminal the default is to ask",
    )


def main(args: argparse.Namespace) -> int:
    repo = Repo.find(Path.cwd())
    keep = os.path.lexists(_SETTINGS) and not args.force
    if keep and (args.gate or args.full_gate or not args.agents_md):
        raise CannotProceed(f"{_SETTINGS} already exists.", "Edit it, or pass --force.")
    gate, full_gate = args.gate, args.full_gate or []
    if keep:
        settings = load_settings(repo, {})
        gate, full_gate = settings.gate, settings.full_gate
    if not gate:
        found = detect(repo.cwd, repo.root, os.environ, portable=True)
        if not found:
            raise CannotProceed(
                "Found no tests, verify script or Make target in this project.",
                "Name the command: untilgreen init --gate CMD",
                Outcome.GATE_UNUSABLE,
            )
        print(f"Found {found.why}.")
        gate, full_gate = found.gate, full_gate or found.full_gate
    try:
        if not keep:
            _write_settings({"gate": gate, "full_gate": full_gate})
        if _wants_note(args.agents_md):
            _write_note([*gate, *full_gate])
    except OSError as error:
        raise CannotProceed(f"Cannot write here: {error}", "Check that path.") from None
    return 0


def _stage(command: str) -> Stage:
    if not command.strip():
        raise argparse.ArgumentTypeError("the command is empty")
    return Stage(run=command)


def _write_settings(gates: dict[str, list[Stage]]) -> None:
    try:
        document = tomlkit.parse(_SETTINGS.read_bytes())  # the user's other settings stay
    except FileNotFoundError, ValueError:
        document = tomlkit.document()
    for key, stages in gates.items():
        document.pop(key, None)
        if stages:
            named = ({"name": s.name, "run": s.run} if s.name else {"run": s.run} for s in stages)
            document[key] = list(named)
    _SETTINGS.write_bytes(tomlkit.dumps(document).encode())
    print(f"Wrote {_SETTINGS}:")
    for key, stages in gates.items():
        for stage in stages:
            print(f"  {key}: {stage.run}")


def _wants_note(flag: bool | None) -> bool:
    if flag is not None:
        return flag
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        print(f"To note these commands in {_NOTES} too, run: untilgreen init --agents-md")
        return False
    try:
        return input(f"Note these commands in {_NOTES}? [y/N] ").strip().lower() in ("y", "yes")
    except EOFError:
        return False


def _write_note(stages: Sequence[Stage]) -> None:
    commands = "\n".join(f"({s.run})" if s.run.startswith("cd ") else s.run for s in stages)
    text = f"\n## Checks\n\nWork is done when each of these passes:\n\n```sh\n{commands}\n```\n"
    note = _START + text.encode() + _END
    before = _NOTES.read_bytes() if _NOTES.exists() else b""
    after, replaced = _OUR_NOTE.subn(lambda _: note, before, count=1)
    gap = b"" if not before else b"\n" if before.endswith(b"\n") else b"\n\n"
    _NOTES.write_bytes(after if replaced else before + gap + note + b"\n")
    print(f"Noted the commands in {_NOTES}.")
