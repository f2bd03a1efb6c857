#!/bin/sh
# Stands in for a model. Its step is the phase that the prompt names, or else the round's number.
# It copies in the files of the folder $1/STEP, and answers with the text of $1/STEP.md.
set -eu
phase=$(sed -n '1s/^# Phase: //p')
step="$1/${phase:-$UNTILGREEN_ROUND}"
[ ! -d "$step" ] || cp -R "$step/." .
[ ! -f "$step.md" ] || cat "$step.md"
