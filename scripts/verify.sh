#!/bin/sh
# The full gate.
set -eu
cd "$(dirname "$0")/.."
scripts/lint.sh
scripts/test.sh
