"""Real repairs of real packages, rebuilt from their releases and replayed by a scripted agent."""
