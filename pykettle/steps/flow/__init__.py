"""Steps that steer, hold or end the flow of rows."""
