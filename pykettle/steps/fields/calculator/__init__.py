"""The Calculator step, and its calculations by family."""
