"""SQL for a connection that is redirected to another kind of database. sqlglot is imported by the first statement."""
