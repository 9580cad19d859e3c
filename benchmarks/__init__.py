"""Times pykettle, alone or against a Kettle install: `python -m benchmarks --help`."""
