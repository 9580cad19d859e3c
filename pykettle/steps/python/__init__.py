"""Steps that run users' Python."""
