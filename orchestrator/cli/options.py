"""Options that several commands share. Each sets the setting of the same name."""

import argparse
import os
import re
from pathlib import Path
from typing import Any

from orchestrator.outcomes import CannotProceed
from orchestrator.text import MAX_TASK_BYTES, read_user_file

# flag, the name of its value (None for a switch, with "+" if repeatable), help
Options = tuple[tuple[str, str | None, str], ...]

GATE: Options = (
    ("--gate", "CMD+", "a stage of the gate (default: found from the project)"),
    ("--full-gate", "CMD+", "a stage that runs once the others are green"),
    ("--gate-timeout", "TIME", "for each stage (15m)"),
    ("--protect", "GLOB+", "files that the agent may not change, beyond the check's own"),
    ("--allow", "GLOB+", "files of the check that the agent may change"),
    ("--sandbox", None, "confine the gate and the agent with bubblewrap"),
)
AGENT: Options = (
    ("--agent", "NAME[:MODEL]+", "the agent; a later one takes over on a stall or an outage"),
    ("--agent-cmd", "CMD", "any shell command as the agent, with the prompt on stdin"),
    ("--allow-command", "CMD+", "a command that the agent may run, beyond the gate's"),
    ("--reviewer", "NAME", "a read-only agent that must accept the result"),
    ("--hidden-tests", "DIR", "tests that the agent never sees, laid over a green result"),
)
LIMITS: Options = (
    ("--max-rounds", "N", "rounds in all (6)"),
    ("--stall-rounds", "N", "rounds in a row without progress (2)"),
    ("--max-added-lines", "N", "size of the change, lockfiles apart (800)"),
    ("--max-forbidden", "N", "attempts to change the check (3)"),
    ("--max-cost", "USD", "for the whole run (20, where cost is known)"),
    ("--max-tokens", "N", "for the whole run (no limit)"),
    ("--deadline", "TIME", "for the whole run, such as 90s, 30m or 8h (8h)"),
    ("--round-timeout", "TIME", "for each call of the agent (30m)"),
    ("--idle-timeout", "TIME", "silence after which an agent is ended (10m)"),
)
WORK: Options = (
    ("--in-place", None, "work in the checkout, not in a private copy"),
    ("--setup", "CMD", "a command that prepares the workspace, such as `npm ci`"),
    ("--start-from", "REF", "repair this commit or remote branch, not your files"),
    ("--apply", None, "bring green work into your files"),
    ("--pr", None, "push green work and open a pull request"),
    ("--skip-repeats", None, "call no agent on a tree and failures that were tried before"),
    ("--notify-cmd", "CMD", "gets the result as JSON on stdin"),
    ("--quiet", None, "no progress, and no summary when there was nothing to do"),
)
LOOP_GROUPS = (("agent", AGENT), ("gate", GATE), ("limits", LIMITS), ("work", WORK))
_SETTING_OF = {"allow_command": "allow_commands"}


def _setting(flag: str) -> str:
    name = flag[2:].replace("-", "_")
    return _SETTING_OF.get(name, name)


def add_options(parser: argparse.ArgumentParser, title: str, options: Options) -> None:
    group = parser.add_argument_group(title)
    for flag, value, text in options:
        shared: dict[str, Any] = {"dest": _setting(flag), "default": None}
        if value is None:
            group.add_argument(flag, action="store_true", help=text, **shared)
            group.add_argument(
                f"--no-{flag[2:]}", action="store_false", help=argparse.SUPPRESS, **shared
            )
        elif value.endswith("+"):
            group.add_argument(
                flag, action="append", metavar=value[:-1], help=f"{text}; repeatable", **shared
            )
        else:
            group.add_argument(flag, metavar=value, help=text, **shared)


def add_loop_options(parser: argparse.ArgumentParser) -> None:
    add_json(parser)
    for title, options in LOOP_GROUPS:
        add_options(parser, title, options)
    parser.usage = parser.usage or "%(prog)s [options]"


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def add_run_id(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", nargs="?", metavar="RUN", help="its id or a part of it (the latest)")


def add_round(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--round", type=int, metavar="N", help="the work up to that round instead")


def add_task(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("task", nargs="?", metavar="TASK", help="what to do (repair a red gate)")
    parser.add_argument("--task-file", type=Path, metavar="F", help="the task, from a file or -")


def add_spec(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("task", nargs="?", metavar="SPEC", help="its text, a file, or - for stdin")
    parser.add_argument("--task-file", type=Path, metavar="F", help=argparse.SUPPRESS)


def spec_of(args: argparse.Namespace) -> str:
    spec = args.task or ""
    # A mistyped path must not be taken for a spec of one word.
    if re.fullmatch(r"-|\S*/\S*|[^\s()]+\.\w+", spec) or os.path.exists(spec):
        args = argparse.Namespace(task=args.task_file, task_file=Path(spec))
    if not (spec.strip() or args.task_file):
        raise CannotProceed("There is no spec.", "Give its text, or the path of a file.")
    return str(task_of(args))


def flags_of(args: argparse.Namespace) -> dict[str, Any]:
    names = (_setting(flag) for flag, _, _ in (*GATE, *AGENT, *LIMITS, *WORK))
    return {name: value for name in names if (value := getattr(args, name, None)) is not None}


def as_arguments(flags: dict[str, Any]) -> list[str]:
    """The reverse of `flags_of`."""
    words = []
    for flag, _, _ in (*AGENT, *GATE, *LIMITS, *WORK):
        value = flags.get(_setting(flag), [])
        if isinstance(value, bool):
            words.append(flag if value else f"--no-{flag[2:]}")
        else:
            for one in value if isinstance(value, list) else [value]:
                words += [f"{flag}={one}"] if one.startswith("-") else [flag, one]
    return words


def task_of(args: argparse.Namespace) -> str | None:
    if args.task is not None and args.task_file:
        raise CannotProceed("There is both a task and a --task-file.", "Give one of them.")
    if args.task is None and not args.task_file:
        return None
    task = str(read_user_file(args.task_file, 10**7) if args.task_file else args.task).strip()
    if not task:
        cause = f"{args.task_file or 'The task'} is empty."
        raise CannotProceed(cause, "Describe the task, or give none to repair a red gate.")
    if len(task.encode(errors="replace")) > MAX_TASK_BYTES:
        raise CannotProceed(
            f"The task is longer than {MAX_TASK_BYTES:,} bytes.",
            "Keep it as a file in the repo, and give a short task that names the file.",
        )
    return task
