"""Throwaway database servers on loopback."""
