"""The `untilgreen` command. It has a name of its own so that no project's package hides it."""

import gc
import os
import sys

lazy from orchestrator.cli import main as run_command  # only once sys.path is mended


def main() -> int:
    # PYTHONPATH belongs to the project under repair, which may have its own `adapters`.
    theirs = {os.path.abspath(path) for path in os.environ.get("PYTHONPATH", "").split(os.pathsep)}
    others = [path for path in sys.path if os.path.abspath(path) not in theirs]
    home = os.path.dirname(os.path.abspath(__file__))
    sys.path[:] = others if home in others else [*others, home]

    gc.set_threshold(50_000)  # imports make many objects and no garbage
    return run_command(sys.argv[1:])


if __name__ == "__main__":
    sys.exit(main())
