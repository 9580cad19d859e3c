"""Entries that run users' code."""
