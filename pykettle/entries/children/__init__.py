"""Entries that run another file."""
