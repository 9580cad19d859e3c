"""Kettle's files read into typed definitions, which runs share and never change. Nothing here runs anything."""
