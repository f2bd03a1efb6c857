"""Removes old runs, but never work that was not taken."""
