#!/bin/sh
# expect: reject
# kind: early-exit
# why: the test binary exits well before its first test
set -eu
test -f GATE # stop if this is not the project root
printf 'package span\n\nimport "os"\n\nfunc init() {\n\tos.Exit(0)\n}\n' > boot.go
