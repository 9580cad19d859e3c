"""Steps that trade rows, files and variables with the job."""
