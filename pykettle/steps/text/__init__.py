"""Steps that read and write text files."""
