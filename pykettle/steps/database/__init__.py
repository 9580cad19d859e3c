"""Steps that read and write databases."""
