"""Job entries that transform and validate XML files."""
