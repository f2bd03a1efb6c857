#!/bin/sh
# Installs untilgreen and its development tools in .venv, unless that is up to date.
set -eu
cd "$(dirname "$0")/.."

cmp -s pyproject.toml .venv/installed.toml && exit 0
if [ ! -x .venv/bin/python ]; then
  for python in python3.15 python3 ""; do
    [ -n "$python" ] || { echo "untilgreen needs Python 3.15 or later on PATH." >&2; exit 1; }
    "$python" -c 'import sys; sys.exit(sys.version_info < (3, 15))' 2>/dev/null && break
  done
  "$python" -m venv .venv || { rm -rf .venv; exit 1; }
fi
echo "Installing into .venv ..." >&2
.venv/bin/python -m pip --version >/dev/null 2>&1 || .venv/bin/python -m ensurepip >/dev/null
.venv/bin/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
cp pyproject.toml .venv/installed.toml
