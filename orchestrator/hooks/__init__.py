"""The gate and the guard inside an interactive agent. No hook writes to the checkout."""
