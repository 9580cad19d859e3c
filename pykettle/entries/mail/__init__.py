"""The entry that sends mail."""
