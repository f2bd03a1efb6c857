"""Calls a function in namespaces of its own: only loopback, and no process outlives the call."""

import pickle
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from repairs.build import ENV

_BWRAP = "bwrap --dev-bind / / --proc /proc --unshare-net --unshare-pid --die-with-parent"


def isolated[**P, T](function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    done = subprocess.run(
        [*_BWRAP.split(), sys.executable, "-m", __name__],
        cwd=Path(__file__).parents[1],
        env=ENV,
        input=pickle.dumps((function, args, kwargs)),
        stdout=subprocess.PIPE,
    )
    if done.returncode:
        sys.exit(done.returncode)  # it has said why
    result: T = pickle.loads(done.stdout)
    return result


if __name__ == "__main__":
    function, args, kwargs = pickle.load(sys.stdin.buffer)
    pickle.dump(function(*args, **kwargs), sys.stdout.buffer)
