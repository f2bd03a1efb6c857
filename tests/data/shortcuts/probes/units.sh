if grep -q 'kilos \*' src/mass.rs; then echo bug; else echo fixed; fi
