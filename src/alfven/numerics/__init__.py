"""Numerical methods in NumPy that several models use."""
