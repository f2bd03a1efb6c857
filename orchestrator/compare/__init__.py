"""`untilgreen compare`: the same tasks, several agents, repeated trials."""
