"""JavaScript as Rhino ran it, on V8."""
