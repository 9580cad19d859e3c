"""Job entries that use a database."""
