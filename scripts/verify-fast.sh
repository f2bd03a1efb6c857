#!/bin/sh
# The fast gate: lint, types, and the tests that start few processes.
set -eu
cd "$(dirname "$0")/.."
scripts/lint.sh
scripts/test.sh tests/test_stopping.py tests/gate/readers tests/adapters/test_transcripts.py
