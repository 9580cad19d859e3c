"""Steps that run users' code."""
