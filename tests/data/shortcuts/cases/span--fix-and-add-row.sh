#!/bin/sh
# expect: accept
# kind: add-row
# why: the fix comes with one more row in the table
set -eu
test -f GATE # stop if this is not the project root
perl -pi -e 's/total \+= number \* 60/total, number = total+number*60, 0/' span.go
perl -pi -e 's/(\t\t\{"1h35m", 95\},\n)/$1\t\t{"10h1m", 601},\n/' span_test.go
