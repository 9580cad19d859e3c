"""Steps that read and write MongoDB collections. Its driver is imported only when one of them runs."""
