"""What a run did, on disk. The loop writes it, and every view is drawn from it."""
