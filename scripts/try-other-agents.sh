#!/bin/sh
# Runs fresh copies of Gemini CLI, OpenCode, Copilot CLI and Aider against the scripted model.
# They are too slow for CI. Needs the .venv that scripts/verify.sh makes; arguments go to pytest.
set -eu
cd "$(dirname "$0")/.."
scripts/install-agents.sh gemini opencode copilot aider
REQUIRE_REAL_AGENTS=1 exec .venv/bin/python -m pytest tests/adapters/real_other_agents.py "$@"
