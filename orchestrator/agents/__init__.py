"""Which agents a run has, how one is called, and what to do when one is out."""
