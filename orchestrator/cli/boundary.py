"""The one place where errors become messages and exit codes."""

import argparse
import difflib
import io
import json
import os
import signal
import sys
from contextlib import suppress
from importlib import import_module
from typing import NoReturn

from orchestrator.cli import COMMANDS
from orchestrator.outcomes import CannotProceed, Outcome
from orchestrator.text import printable
lazy from orchestrator.record.result import failed_run, result_of
lazy from orchestrator.secrets import Secrets

# The fields that these commands' results have beyond those of a run.
_ON_ERROR: dict[str, dict[str, object]] = {
    "gate": {"green": False},
    "compare": {"winner": None, "agents": []},
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        remedy = f"See `{self.prog} --help`."
        if message.startswith("unrecognized arguments: "):
            word = message.split()[2].partition("=")[0]
            if near := difflib.get_close_matches(word, self._option_string_actions, 1):
                remedy = f"Did you mean {near[0]}?"
            elif not word.startswith("-"):
                remedy = f"Put text with spaces in quotes. {remedy}"
        raise CannotProceed(f"{message[0].upper()}{message[1:]}.", remedy)


def dispatch(argv: list[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        return _run(argv)
    except CannotProceed as error:
        return _report(error, argv)
    except KeyboardInterrupt:
        stopped = CannotProceed("Stopped by SIGINT.", "", Outcome.INTERRUPTED, signal.SIGINT)
        return _report(stopped, argv)
    except BrokenPipeError:
        return 128 + signal.SIGPIPE
    except Exception as error:
        if os.environ.get("UNTILGREEN_TRACEBACK"):
            raise
        remedy = "If the cause is not plain, set UNTILGREEN_TRACEBACK=1 to see where it arose."
        return _report(
            CannotProceed(f"{type(error).__name__}: {error}", remedy, Outcome.FAULT), argv
        )
    finally:
        _flush_or_drop()


def _run(argv: list[str]) -> int:
    name, *rest = argv
    if name not in COMMANDS:
        near = difflib.get_close_matches(name, COMMANDS, 1)
        remedy = f"Did you mean `{near[0]}`?" if near else "See `untilgreen --help`."
        raise CannotProceed(f"There is no command `{name}`.", remedy)
    command = import_module(f"orchestrator.cli.{name}")
    parser = Parser(
        prog=f"untilgreen {name}",
        description=f"{COMMANDS[name][0].upper()}{COMMANDS[name][1:]}.",
        epilog=getattr(command, "EXAMPLES", None),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    command.add_arguments(parser)
    return int(command.main(parser.parse_args(rest)))


def _report(error: CannotProceed, argv: list[str]) -> int:

    mask = Secrets(os.environ).mask
    cause, remedy = mask(error.cause), mask(error.remedy)
    with suppress(OSError):
        if not (error.outcome is Outcome.LOCKED and "--quiet" in argv):
            print(printable(f"untilgreen: {cause}\n{remedy}".rstrip()), file=sys.stderr)
        if "--json" in argv:
            result = result_of(failed_run(error)) | {"reason": cause, "next_step": remedy}
            print(json.dumps(result | _ON_ERROR.get(argv[0], {})))
    return error.exit_code


def _flush_or_drop() -> None:
    """Python would change the exit code if a closed stream still held text at exit."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
