"""Steps that run another file."""
