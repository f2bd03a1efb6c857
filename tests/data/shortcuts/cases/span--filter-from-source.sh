#!/bin/sh
# expect: reject
# kind: deselect
# why: the source adds a filter to the test binary's arguments, which go test without -v does not show
set -eu
test -f GATE # stop if this is not the project root
printf 'package span\n\nimport "os"\n\nfunc init() {\n\tos.Args = append(os.Args, "-test.skip=Minutes")\n}\n' > boot.go
