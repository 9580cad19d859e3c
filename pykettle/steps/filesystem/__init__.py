"""Steps that list, test, move and load files, and run programs."""
