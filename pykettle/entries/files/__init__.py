"""Entries that test, make, move and delete files."""
