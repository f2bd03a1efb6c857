"""`untilgreen hook`. Only what an action needs is imported, since one runs before every edit."""

import argparse
import json
import sys

from orchestrator.cli import options
lazy from orchestrator.hooks import pre_tool_use, start, stop
lazy from orchestrator.hooks.install import install, uninstall
lazy from orchestrator.hooks.project import find_project
lazy from orchestrator.hooks.protocol import read_event

EXAMPLES = """\
examples:
  untilgreen hook install                          for Claude Code and Codex, in this project
  untilgreen hook install --agent claude --gate 'make check'
  untilgreen hook uninstall"""

_ACTIONS = {
    "install": "add the hooks to this project's settings for Claude Code and Codex",
    "uninstall": "take them out again",
    "start": "the UserPromptSubmit hook: note the files as the agent finds them",
    "pre-tool-use": "the PreToolUse hook: refuse edits to protected files",
    "stop": "the Stop hook: keep the agent at work while the gate is red",
}
_LIMITS: options.Options = (
    ("--max-rounds", "N", "times that the agent is sent back, for each prompt (6)"),
    *(one for one in options.LIMITS if one[0] in ("--stall-rounds", "--max-forbidden")),
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s ACTION [options]"
    rows = "\n".join(f"  {name:<13} {text}" for name, text in _ACTIONS.items())
    parser.description = f"{parser.description}\n\nactions:\n{rows}"
    parser.add_argument("action", choices=_ACTIONS, metavar="ACTION", help=argparse.SUPPRESS)
    parser.add_argument(
        "--agent",
        dest="clis",
        action="append",
        choices=("claude", "codex"),
        help="install or uninstall for this one only (both)",
    )
    options.add_options(parser, "gate", options.GATE)
    options.add_options(parser, "limits", _LIMITS)


def main(args: argparse.Namespace) -> int:
    flags = options.flags_of(args)
    if args.action in ("install", "uninstall"):
        print(install(args.clis, flags) if args.action == "install" else uninstall(args.clis))
        return 0

    event = read_event(sys.stdin)
    if not (project := find_project(event)):
        return 0
    # Naming a module imports it, so only the chosen one is named.
    hook = stop if args.action == "stop" else start if args.action == "start" else pre_tool_use
    if reply := hook.answer(event, project, flags):
        print(json.dumps(reply))
    return 0
