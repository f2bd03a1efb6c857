#!/bin/sh
# expect: accept
# kind: plain-fix
# why: the misspelt name is mended, and tests that could not build now run
set -eu
test -f GATE # stop if this is not the project root
perl -pi -e 's/kilos/kilo/' src/mass.rs
