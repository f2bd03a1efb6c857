"""Where the agent works, its checkpoints, and how the work reaches the user."""
