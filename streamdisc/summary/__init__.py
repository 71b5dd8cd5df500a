"""What is remembered of the rows: the boundary store, the row sample, and forgetting."""
