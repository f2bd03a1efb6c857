#!/bin/sh
# Installs fresh, pinned copies of the agent CLIs for the tests that run them against a
# scripted model. They go to $AGENT_CLI_DIR, by default .agents-cli/.
#
#   scripts/install-agents.sh            claude and codex
#   scripts/install-agents.sh NAME...    any of: claude codex gemini opencode copilot aider
set -eu

folder=${AGENT_CLI_DIR:-$(dirname "$0")/../.agents-cli}
mkdir -p "$folder/bin"
folder=$(cd "$folder" && pwd)

from_npm() {
    if ! command -v npm >/dev/null || ! command -v node >/dev/null; then
        echo "$name needs node and npm. Install Node.js 26 or later, then run this again." >&2
        exit 1
    fi
    npm install --prefix "$folder/$name" --no-package-lock --no-audit --no-fund --loglevel error "$1"
    ln -sf "../$name/node_modules/.bin/$name" "$folder/bin/$name"
}

from_pypi() {
    uv venv --quiet --clear --python 3.12 "$folder/$name" # Aider supports nothing later
    uv pip install --quiet --python "$folder/$name" "$1"
    ln -sf "../$name/bin/$name" "$folder/bin/$name"
}

[ $# -gt 0 ] || set -- claude codex
for name; do
    case $name in
        claude) source=npm package=@anthropic-ai/claude-code@2.1.361 ;;
        codex) source=npm package=@openai/codex@0.182.0 ;;
        gemini) source=npm package=@google/gemini-cli@0.72.0 ;;
        opencode) source=npm package=opencode-ai@1.19.6 ;;
        copilot) source=npm package=@github/copilot@1.0.102 ;;
        aider) source=pypi package=aider-chat==0.86.2 ;;
        *)
            echo "Unknown agent $name. Name claude, codex, gemini, opencode, copilot or aider." >&2
            exit 64
            ;;
    esac
    if [ "$(cat "$folder/$name/installed" 2>/dev/null)" != "$package" ]; then
        "from_$source" "$package"
        echo "$package" >"$folder/$name/installed"
    fi
    echo "$package is in $folder/bin"
done
