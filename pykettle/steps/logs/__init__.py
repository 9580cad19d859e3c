"""Steps that tell about the rows that pass."""
