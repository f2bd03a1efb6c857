#!/bin/sh
# Arguments go to pytest.
set -eu
cd "$(dirname "$0")/.."
scripts/set-up.sh
exec .venv/bin/python -m pytest -q -n auto --dist worksteal -rs "$@"
