"""What leaves the machine: fetching a start, pushing a result, and telling someone."""
