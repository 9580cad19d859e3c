"""Steps that work over SSH."""
