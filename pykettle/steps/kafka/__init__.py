"""Steps that talk to Kafka."""
