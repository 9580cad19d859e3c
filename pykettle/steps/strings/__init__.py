"""Steps that rewrite, join and split text."""
