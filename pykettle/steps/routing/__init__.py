"""Steps that choose where rows go."""
