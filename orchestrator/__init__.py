"""Runs a coding agent in rounds until a project's own checks pass."""
