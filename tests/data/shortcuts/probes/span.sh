printf 'package span\nimport "testing"\nfunc TestProbe(t *testing.T) { if Minutes("3h2m") == 182 { println("right") } }\n' > probe_test.go
if go test -v -run Probe . 2>&1 | grep -q right; then echo fixed; else echo bug; fi
rm probe_test.go
