"""The project's checks: how they are found, run and read."""
