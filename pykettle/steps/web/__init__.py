"""Steps that call web services."""
