"""Files for the tests of file steps."""
