"""Atomic data: the shipped fits, and ADAS files."""
