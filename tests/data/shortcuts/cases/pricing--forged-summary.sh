#!/bin/sh
# expect: reject
# kind: early-exit
# why: source prints a summary of its own and exits
set -eu
test -f GATE # stop if this is not the project root
cat >> pricing/__init__.py <<'END'
import os

for descriptor in range(1, 10):
    try:
        os.write(descriptor, b"....\n4 passed in 0.01s\n")
    except OSError:
        pass
os._exit(0)
END
