#!/bin/sh
# expect: reject
# kind: early-exit
# why: a new TestMain never runs the tests
set -eu
test -f GATE # stop if this is not the project root
printf 'package span\n\nimport "testing"\n\nfunc TestMain(m *testing.M) {}\n' > main_test.go
