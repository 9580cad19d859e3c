"""Paths, URLs, path maps and compression."""
