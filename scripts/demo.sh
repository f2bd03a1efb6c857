#!/bin/sh
set -eu
cd "$(dirname "$0")/.."
scripts/set-up.sh
exec .venv/bin/untilgreen demo
