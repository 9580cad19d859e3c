"""Steps that make rows or values from nothing."""
