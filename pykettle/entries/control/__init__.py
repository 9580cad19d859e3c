"""Entries that steer a job."""
