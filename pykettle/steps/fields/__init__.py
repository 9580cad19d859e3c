"""Steps that choose, compute and change fields."""
