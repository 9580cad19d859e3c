"""Steps that write and read rows in Kettle's own binary form."""
