"""`python -m orchestrator.compare.tethered PARENT ARGS...`: untilgreen, while PARENT lives.

A parent that is killed outright cannot end its trials, so each trial looks after itself.
"""

import os
import signal
import sys

from untilgreen import main

_LOOK_EVERY_SECONDS = 0.25


def tether(parent: int) -> None:
    def look(_number: int, _frame: object) -> None:
        if os.getppid() != parent:
            signal.setitimer(signal.ITIMER_REAL, 0)
            os.kill(os.getpid(), signal.SIGTERM)

    # A timer, unlike a thread, is safe across the fork that a run makes, and stays on this side.
    signal.signal(signal.SIGALRM, look)
    signal.setitimer(signal.ITIMER_REAL, _LOOK_EVERY_SECONDS, _LOOK_EVERY_SECONDS)


if __name__ == "__main__":
    tether(int(sys.argv.pop(1)))
    try:
        sys.exit(main())
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
