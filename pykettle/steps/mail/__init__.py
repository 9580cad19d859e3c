"""The step that sends mail."""
