module example.invalid/span

go 1.19
