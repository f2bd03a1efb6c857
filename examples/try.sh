#!/bin/sh
# Runs an example in a new git repo in a temp folder. A script plays the agent, unless you name one.
#   examples/try.sh NAME [options for untilgreen]
set -eu
examples=$(cd "$(dirname "$0")" && pwd)
name=${1:-}
[ $# -eq 0 ] || shift
case $name in
  promo-code) set -- tdd spec.md "$@" ;;
  bug-report) set -- tdd bug.md "$@" ;;
  analyze-python) set -- write spec.md --file analyze.py "$@" ;;
  analyze-js) set -- write spec.md --file analyze.js "$@" ;;
  screenshot) set -- run "Make index.html look like design.png" "$@" ;;
  *) echo "usage: $0 promo-code|bug-report|analyze-python|analyze-js|screenshot [options]" >&2
     exit 64 ;;
esac

folder=$(mktemp -d "${TMPDIR:-/tmp}/untilgreen-$name-XXXXXX")
cp -R "$examples/$name/project/." "$folder"
cd "$folder"
git init -q
git add -A
git -c user.name=untilgreen -c user.email=untilgreen@localhost commit -q --no-gpg-sign -m Start

[ ! -d "$examples/../.venv" ] || PATH="$(dirname "$examples")/.venv/bin:$PATH"
export UNTILGREEN_AGENT_CMD="sh \"$examples/scripted-agent.sh\" \"$examples/$name/script\""
status=0
untilgreen "$@" || status=$?
echo "To go on from here: cd $folder" >&2
exit $status
