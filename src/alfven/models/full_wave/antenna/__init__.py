"""Antennas, receivers and metal."""
