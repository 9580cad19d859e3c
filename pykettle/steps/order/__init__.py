"""Steps that sort rows or merge sorted ones."""
