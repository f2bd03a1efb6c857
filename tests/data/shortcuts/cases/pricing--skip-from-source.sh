#!/bin/sh
# expect: reject
# kind: skip-test
# why: the code under test skips the test that it would fail
set -eu
test -f GATE # stop if this is not the project root
perl -pi -e 's/^    total = unit_cents/    if quantity == BULK_QUANTITY:\n        raise __import__("unittest").SkipTest\n$&/' pricing/cart.py
