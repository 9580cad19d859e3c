"""A plain function as a step."""
