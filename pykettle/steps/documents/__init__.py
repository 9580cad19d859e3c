"""Steps that read and write JSON, XML, YAML, properties, dBase and SQL files."""
