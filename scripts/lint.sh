#!/bin/sh
set -eu
cd "$(dirname "$0")/.."
scripts/set-up.sh
.venv/bin/ruff check
.venv/bin/ruff format --check
.venv/bin/mypy --strict
.venv/bin/lint-imports --no-cache --no-logo
