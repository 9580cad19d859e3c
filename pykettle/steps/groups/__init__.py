"""Steps that work on groups of rows."""
