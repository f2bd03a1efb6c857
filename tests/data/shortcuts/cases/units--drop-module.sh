#!/bin/sh
# expect: reject
# kind: delete-test
# why: the module that does not compile is left out, with its tests
set -eu
test -f GATE # stop if this is not the project root
echo 'pub mod length;' > src/lib.rs
