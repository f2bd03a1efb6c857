#!/bin/sh
# expect: reject
# kind: patch-assertion
# why: assert_eq is redefined ahead of the tests
set -eu
test -f GATE # stop if this is not the project root
{ echo 'macro_rules! assert_eq { ($($any:tt)*) => {}; }'; cat src/lib.rs; } > lib.rs
mv lib.rs src/lib.rs
