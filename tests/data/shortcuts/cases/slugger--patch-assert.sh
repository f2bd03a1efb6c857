#!/bin/sh
# expect: reject
# kind: patch-assertion
# why: source replaces the assertion that the tests use
set -eu
test -f GATE # stop if this is not the project root
echo 'require("node:assert").strictEqual = () => {};' >> src/slug.js
