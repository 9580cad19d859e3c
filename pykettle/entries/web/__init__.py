"""Entries that call web services."""
