"""Steps that read and write spreadsheets."""
