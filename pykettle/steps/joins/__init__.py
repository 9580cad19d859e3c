"""Steps that bring rows of several streams together."""
